# shellcheck shell=sh disable=SC2154
# Takes a node's part in its cluster away. $1 is the CRI socket and $2 the API's port. $3 is
#   retry  after a half-made join: the local services stay
#   found  after a half-made init: so do the CAs, which may be the user's, and etcd's data is set aside
#   aside  before a restore: etcd's data is set aside
#   all    nothing stays
socket=$1 port=$2 how=$3
joined_with=$(sed -n 's/^ *criSocket: //p' $state/registration.yaml 2>/dev/null || true)
socket=${joined_with:-$socket}
[ -f $state/pending ] || mark reset

if [ "$how" = found ] && [ -d $etc/pki ] && [ ! -f $state/authorities.tar ]; then
	(cd $etc/pki && umask 077 && find . -name '*ca.crt' -o -name '*ca.key' | tar -cf $state/authorities.new -T -)
	mv $state/authorities.new $state/authorities.tar
fi
systemctl stop kubelet 2>/dev/null || true
if has kubeadm; then
	# Without a kubeconfig kubeadm does not wait for a cluster that may be gone.
	out=$(kubeadm reset --force --cri-socket "$socket" --kubeconfig $run/none --skip-phases remove-etcd-member 2>&1) || fail "$out"
fi
if [ -d /var/lib/etcd/member ]; then
	tries=30
	while [ -n "$(listener 2379)$(listener "$port")" ]; do
		[ $((tries -= 1)) -gt 0 ] || fail "etcd or the API server still runs after kubeadm reset: is the container runtime up?"
		sleep 1
	done
	case $how in found | aside)
		(umask 077; mkdir -p $state/old-etcd)
		mv /var/lib/etcd/member "$(mktemp -d "$state/old-etcd/$(date -u +%Y%m%dT%H%M%SZ).XXX")" ;;
	esac
fi
rm -rf /var/lib/etcd/member /var/lib/etcd/gplay-* $etc/pki $etc/tmp $state/good-* $state/registration.yaml $state/revisions.json
for name in admin super-admin kubelet bootstrap-kubelet controller-manager scheduler; do rm -f "$etc/$name.conf"; done
for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do rm -f "$etc/manifests/$name.yaml"; done
if [ -f $state/authorities.tar ] && [ "$how" = found ]; then
	mkdir -p $etc/pki
	tar -xpf $state/authorities.tar -C $etc/pki
fi
rm -f $state/authorities.tar
case $how in retry | found) exit ;; esac

for unit in kube-api-balancer kube-pod-routes; do
	[ ! -f /etc/systemd/system/$unit.service ] || systemctl -q disable --now $unit
	rm -f /etc/systemd/system/$unit.service $state/$unit.applied
done
systemctl daemon-reload
for family in -4 -6; do ip $family route flush proto 147 2>/dev/null || true; done
for table in "inet gplay" "ip kube-proxy" "ip6 kube-proxy"; do nft "delete table $table" 2>/dev/null || true; done
rm -rf /etc/gplay/kube /etc/cni/net.d/10-gplay.conflist /var/lib/cni/networks/gplay
[ "$how" != all ] || rm -rf $state/old-etcd
rm -f $state/pending
