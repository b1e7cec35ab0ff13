# shellcheck shell=sh disable=SC2154
# Prints what the host is and holds. It changes nothing.
[ "$(id -u)" = 0 ] || fail "the Kubernetes roles need root: set become"
for program in ip ss; do has $program || fail "the Kubernetes roles need $program: install iproute2"; done

section arch; uname -m
section hostname; uname -n
section distribution
# shellcheck source=/dev/null
[ ! -f /etc/os-release ] || (. /etc/os-release; echo "${ID-} ${VERSION_ID-}")
section addresses; ip -o address show scope global
section routes; ip -o -4 route show default; ip -o -6 route show default 2>/dev/null || true
section listening; ss -Hltn
section flags
[ -f /sys/fs/cgroup/cgroup.controllers ] || echo cgroup-v1
[ ! -d /run/systemd/system ] || echo systemd
! systemctl -q is-active kube-api-balancer 2>/dev/null || echo balancer
[ ! -f /etc/gplay/kube/routes.sh ] || echo routed
! has dockerd || echo docker
[ ! -f "$etc"/kubelet.conf ] || echo kubelet
if [ -f "$etc"/manifests/kube-apiserver.yaml ] || [ -d /var/lib/etcd/member ]; then echo control-plane; fi
if [ -f "$etc"/manifests/kube-apiserver.yaml ]; then
	if [ ! -f "$state"/pending ] && { api_ready || { sleep 2; api_ready; }; }; then echo healthy; fi
	section api; api_address
fi
[ ! -f /etc/systemd/system/kubelet.service ] || ! grep -q '^# Written by gplay' /etc/systemd/system/kubelet.service || prepared=yes
section prepared; echo "${prepared-}"
section overrides
for file in /etc/systemd/system/kubelet.service.d/*.conf /usr/lib/systemd/system/kubelet.service.d/*.conf; do
	case $file in # kube_binaries points these two at its own kubelet
	*/10-kubeadm.conf | */node-config.conf) ! grep -Eqs '^ExecStart=[^ ]*/kubelet( |$)' "$file" || continue ;;
	esac
	[ ! -f "$file" ] || awk '/^ExecStart=./ && !/\/usr\/local\/bin\/kubelet/ { print FILENAME; exit }' "$file"
done
show runtime "$state"/runtime
[ ! -f "$state"/runtime ] || [ -x /usr/local/bin/containerd ] || echo unfinished
section containerd; containerd --version 2>/dev/null | sed -n 's/^[^ ]* [^ ]* v*\([0-9.]*\).*/\1/p'
show pending "$state"/pending
show registration "$state"/registration.yaml
show kubelet-config "$state"/kubelet.yaml
show revisions "$state"/revisions.json
show ca "$etc"/pki/ca.crt
section kubelet
sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' /var/lib/kubelet/pki/kubelet-client-current.pem 2>/dev/null || true
section servers; sed -n 's|^ *server: https://||p' "$etc"/*.conf 2>/dev/null || true
if has kubeadm && version=$(kubeadm version -o short); then
	section kubeadm; echo "$version"
	section images
	[ ! -f "$etc"/admin.conf ] || kubeadm config images list --kubernetes-version "$version" 2>/dev/null || true
fi
