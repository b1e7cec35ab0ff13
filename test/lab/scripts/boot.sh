# Becomes a host's init. It starts as process 1 of new namespaces, in the host's
# folder, with the lab's network on descriptor 3. Paths stay relative because
# the hosts' root may not pass through the folders above the cache.
read -r pid _ </proc/self/stat

exec 4</proc/self/ns/net
nsenter --net=/proc/self/fd/3 ip link add "$LINK" master lab0 up type veth peer name eth0 address "$MAC" netns /proc/self/fd/4
exec 3<&- 4<&-
ip -batch - <<LINKS
link set lo up
link set eth0 up
address add $ADDRESS/24 broadcast + dev eth0
route add default via $GATEWAY
LINKS

attach() { mount --no-canonicalize --no-mtab "$@"; }
rm -rf work
mkdir -p upper work root
attach -t overlay -o "userxattr,volatile,lowerdir=$LOWER,upperdir=upper,workdir=work" overlay root
# A container's overlay cannot lie on another overlay.
for name in $PLAIN_FOLDERS; do
	mkdir -p "$name" "root/var/lib/$name"
	attach --bind "$name" "root/var/lib/$name"
done

attach -t proc proc root/proc
attach -t sysfs sysfs root/sys
attach -t cgroup2 cgroup2 root/sys/fs/cgroup
attach -t tmpfs -o mode=755 tmpfs root/run
attach -t tmpfs -o mode=755 tmpfs root/dev
for device in null zero full random urandom tty; do
	: >"root/dev/$device"
	attach --bind "/dev/$device" "root/dev/$device"
done
mkdir root/dev/pts root/dev/shm
attach -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts root/dev/pts
attach -t tmpfs tmpfs root/dev/shm
for link in ptmx:pts/ptmx kmsg:null console:null fd:/proc/self/fd stdin:fd/0 stdout:fd/1 stderr:fd/2; do
	ln -s "${link#*:}" "root/dev/${link%%:*}"
done
# The kernel's boot id is the machine's, and would not show a host's reboot.
cat /proc/sys/kernel/random/uuid >root/dev/.boot_id
attach --bind root/dev/.boot_id root/proc/sys/kernel/random/boot_id

exec 5>pid
cd -P root
mkdir -p .machine
pivot_root . .machine
cd /
hash -r
umount -l /.machine
rmdir /.machine
mount --make-rshared /

[ -e /etc/ssh/ssh_host_ed25519_key ] || sh -euc "$FIRST_BOOT"
hostname -F /etc/hostname || hostname "$NAME"
# Only now is it safe to enter: the machine's files are out of sight.
echo "$pid" >&5
exec 5>&-
# All of the host's processes inherit this. Go's short sleeps are half the cost of an idle cluster.
echo 5000000 >/proc/self/timerslack_ns
exec env -i container=lab /sbin/init
