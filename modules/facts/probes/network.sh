iproute() { if have ip; then ip "$@"; else busybox ip "$@"; fi; }
section addresses
iproute addr show
# These ask the routing table how it would reach the Internet. Nothing is sent.
section route4
iproute -4 route get 8.8.8.8
section route6
iproute -6 route get 2404:6800:400a:800::1012
section local-routes
iproute -4 route show table local
iproute -6 route show table local
for nic in /sys/class/net/*/; do
	values "$nic"address "$nic"mtu "$nic"operstate "$nic"type "$nic"flags "$nic"speed \
		"$nic"bridge/bridge_id "$nic"bridge/stp_state "$nic"bonding_slave/perm_hwaddr \
		"$nic"bonding/slaves "$nic"bonding/mode "$nic"bonding/miimon "$nic"bonding/lacp_rate \
		"$nic"bonding/primary "$nic"bonding/all_slaves_active
	targets "$nic"device "$nic"device/driver/module
done
paths /sys/class/net/*/brif/*
