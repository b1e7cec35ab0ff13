if [ -x /usr/bin/sw_vers ]; then
	section macos
	sw_vers -productVersion
elif [ ! -d /proc/sys/kernel ]; then
	section uname
	uname -snrvm
fi
set -- "$@" /etc/os-release /usr/lib/os-release /etc/debian_version \
	/etc/centos-release /etc/alpine-release /etc/arch-release
