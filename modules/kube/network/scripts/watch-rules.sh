# shellcheck shell=sh
# Runs beside kube-network-policies, and ends it in two states that it stays in. The kubelet starts it again.
# - A firewall's restart took its table, which it looks for only once an hour. No policy holds.
# - It lost its queue as it started, so allowed packets are dropped too. That happens when the
#   queue's netlink socket gets the port ID of another that the daemon is just closing.
trap exit TERM
restart() {
	echo "$1: restarting the daemon"
	killall -KILL netpol || true # it sees only this pod's processes
}
seen='' waited=0 patience=15
while :; do
	if ! nft list tables | grep -q ' kube-network-policies$'; then
		[ -z "$seen" ] || restart "the table kube-network-policies is gone"
		seen='' waited=0
	elif grep -qs '^ *100 ' /proc/net/netfilter/nfnetlink_queue; then
		seen=yes waited=0 patience=15
	elif ! killall -q -0 netpol; then
		seen=yes waited=0
	elif [ $waited -lt $patience ]; then
		seen=yes waited=$((waited + 5))
	else
		restart "nothing has read queue 100 for $waited s"
		# It opens the queue after it has listed every pod, which takes long in a large cluster.
		waited=0 patience=$((patience * 2))
	fi
	sleep 5 &
	wait
done
