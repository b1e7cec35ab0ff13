# shellcheck shell=sh disable=SC2034
# The paths and functions that every script may use.
export PATH="/usr/local/bin:$PATH:/usr/sbin:/sbin" LC_ALL=C
umask 022
etc=/etc/kubernetes state=/var/lib/gplay/kube run=/run/gplay

fail() { printf '%s\n' "$*" >&2; exit 1; }
section() { printf '\n@@%s\n' "$1"; }
has() { command -v "$1" >/dev/null; }
mark() { mkdir -p $state; echo "$1" >$state/pending; sync $state/pending; }
api_address() { sed -n 's/.*kube-apiserver\.advertise-address\.endpoint: *//p' $etc/manifests/kube-apiserver.yaml | tr -d "'\""; }
admin() { kubectl --kubeconfig $etc/admin.conf --server "https://$(api_address)" --cache-dir $run/kubectl "$@"; }
api_ready() { admin --request-timeout 10s get --raw /readyz >/dev/null 2>&1; }
listener() { ss -Hltnp "sport = :$1" | sed -n '1s/.*pid=\([0-9]*\).*/\1/p'; }
# at_work keeps other runs from locking the host until the script and its children have ended.
at_work() { [ ! -r $run/kube.work ] || { exec 8<$run/kube.work; flock -s 8; }; }
# scratch sets $dir to a private folder, which goes when the script ends.
scratch() { mkdir -p $run; dir=$(mktemp -d $run/scratch.XXXXXX); trap 'rm -rf "$dir"' EXIT; }
show() { section "$1"; [ ! -f "$2" ] || cat "$2"; }
# new_aside sets $aside to a new folder for what is taken from the host. Only root can enter it.
new_aside() {
	mkdir -p $state/removed
	chmod 700 $state/removed
	aside=$(mktemp -d "$state/removed/$(date -u +%Y%m%dT%H%M%SZ).XXX")
}
# set_aside copies paths into $aside, under their full names. Of a link it copies the target.
set_aside() {
	for path; do
		[ -e "$path" ] || continue
		mkdir -p "$aside${path%/*}"
		cp -axHT "$path" "$aside$path"
	done
}
# joined_socket is the CRI socket with which the node joined, or else $1.
joined_socket() {
	noted=
	[ ! -f $state/registration.yaml ] || noted=$(sed -n 's/^ *criSocket: //p' $state/registration.yaml)
	echo "${noted:-$1}"
}
# kubeadm_drop_in prints the drop-in of kubeadm's package, or the file that takes its place, if there is one.
kubeadm_drop_in() {
	for base in /etc /usr/local/lib /usr/lib /lib; do
		! ls $base/systemd/system/kubelet.service.d/10-kubeadm.conf 2>/dev/null || break
	done
}
# use_release prefers the programs of a release that is installed, but may not be linked yet.
use_release() { PATH=/opt/kubernetes/$1/bin:$PATH; }
get() { admin --request-timeout 60s get --ignore-not-found -o json "$@"; }
etcd() {
	curl -gsS --noproxy '*' --http1.1 --connect-timeout 3 --cacert $etc/pki/etcd/ca.crt \
		--cert $etc/pki/etcd/healthcheck-client.crt --key $etc/pki/etcd/healthcheck-client.key "$@"
}
