section uname
uname -snrvm
paths /lib64/ld-linux-x86-64.so.2 /lib/ld-linux.so.2 /lib/ld-linux-aarch64.so.1 /lib/ld-linux-armhf.so.3
set -- "$@" /etc/hosts /var/lib/dbus/machine-id /etc/machine-id
