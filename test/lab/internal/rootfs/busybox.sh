# Runs in a Debian root, and makes /new: BusyBox, with Debian's sshd and sudo.
mount -t proc proc /proc
mkdir /new
cd /new
mkdir -p bin sbin usr/bin usr/sbin etc/ssh etc/pam.d etc/sudoers.d dev proc sys run tmp root home \
	var/tmp var/log var/spool/cron/crontabs opt mnt srv
chmod 1777 tmp var/tmp
chmod 700 root
ln -s ../run var/run

dpkg-deb --extract /debs/busybox-static_*.deb /unpacked
cp /unpacked/bin/busybox bin/
for applet in $(bin/busybox --list-full); do
	[ -e "$applet" ] || ln -s /bin/busybox "$applet"
done

for program in /usr/sbin/sshd /usr/bin/sudo /usr/libexec/sudo/sudoers.so /lib/*/security/pam_permit.so; do
	for file in "$program" $(ldd "$program" | grep -o '/[^ ]*'); do
		mkdir -p ".${file%/*}"
		cp --dereference --preserve=mode "$file" ".$file"
	done
done
printf '%s required pam_permit.so\n' auth account session >etc/pam.d/other
printf '%s\n' 'Defaults secure_path=/usr/sbin:/usr/bin:/sbin:/bin' 'root ALL=(ALL:ALL) ALL' '@includedir /etc/sudoers.d' >etc/sudoers
chmod 440 etc/sudoers

printf '%s\n' root:x:0:0:root:/root:/bin/sh sshd:x:22:65534::/run/sshd:/bin/false \
	nobody:x:65534:65534::/:/bin/false >etc/passwd
printf '%s\n' root:x:0: tty:x:5: users:x:100: nogroup:x:65534: >etc/group
printf '%s:*:19000:0:99999:7:::\n' root sshd nobody >etc/shadow
chmod 600 etc/shadow
printf '%s\n' NAME=BusyBox ID=busybox >etc/os-release
: >etc/fstab
echo 'Subsystem sftp internal-sftp' >etc/ssh/sshd_config
printf '%s\n' '::sysinit:/bin/mkdir -p /run/sshd' '::respawn:/usr/sbin/sshd -D -E /var/log/sshd.log' >etc/inittab
