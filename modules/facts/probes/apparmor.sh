paths /sys/kernel/security/apparmor
