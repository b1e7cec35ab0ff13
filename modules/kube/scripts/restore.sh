# shellcheck shell=sh disable=SC2154
# Turns the uploaded snapshot into the data of a one-member etcd named $1, with the peer URL $2.
# $3 is the runtime's socket, and the kubeadm configuration is on stdin.
# etcdutl comes out of etcd's own image, so the versions agree.
export CONTAINERD_ADDRESS="$3"
scratch
cat >"$dir/config.yaml"
image=$(kubeadm config images list --config "$dir/config.yaml" | grep '/etcd:')
if has ctr && ctr version >/dev/null 2>&1; then
	ctr -n k8s.io images ls -q | grep -qxF "$image" || kubeadm config images pull --config "$dir/config.yaml" >/dev/null
	mount=$(mktemp -d $run/image.XXXXXX)
	trap 'ctr -n k8s.io images unmount --rm "$mount" >/dev/null 2>&1; rmdir "$mount"; rm -rf "$dir"' EXIT
	ctr -n k8s.io images mount "$image" "$mount" >/dev/null
	etcdutl=$mount/usr/local/bin/etcdutl
else
	etcdutl=$(command -v etcdutl) || fail "restoring needs containerd, or etcdutl on the host"
fi
cd /var/lib/etcd
rm -rf gplay-restored
# The revision jumps ahead, so that every watcher drops what it has seen since the backup.
out=$("$etcdutl" snapshot restore gplay-snapshot.db --data-dir gplay-restored --name "$1" \
	--initial-cluster "$1=$2" --initial-advertise-peer-urls "$2" --bump-revision 1000000000 --mark-compacted 2>&1) || fail "$out"
mv gplay-restored/member member
rm -rf gplay-restored gplay-snapshot.db
