if [ -d /run/systemd/system ]; then
	section systemd
	systemctl --version
fi
