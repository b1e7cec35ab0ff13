# Installs the packages in /debs into the root that it runs in.
mount -t proc proc /proc
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/doc/*' 'path-exclude=/usr/share/locale/*/*' >/etc/dpkg/dpkg.cfg.d/lab
: >/etc/apt/sources.list
rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

apt-get install --yes --no-install-recommends -o Dpkg::Use-Pty=0 /debs/*.deb

rm -f /usr/sbin/policy-rc.d /etc/ssh/ssh_host_* /var/lib/dbus/machine-id /var/cache/apt/*.bin
