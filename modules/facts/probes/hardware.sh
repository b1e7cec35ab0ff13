values /sys/devices/virtual/dmi/id/*_*
section nproc
nproc
set -- "$@" /proc/cpuinfo /proc/meminfo /proc/uptime /proc/mounts /proc/self/mountinfo

for disk in /sys/block/*; do
	values "$disk"/size "$disk"/removable "$disk"/serial "$disk"/dm/name \
		"$disk"/device/vendor "$disk"/device/model "$disk"/device/serial \
		"$disk"/device/sas_address "$disk"/device/sas_device_handle \
		"$disk"/queue/rotational "$disk"/queue/scheduler "$disk"/queue/discard_granularity \
		"$disk"/queue/logical_block_size "$disk/${disk##*/}"*/start "$disk/${disk##*/}"*/size
done
paths /sys/block/*/holders/* /sys/block/*/*/holders/*
section links
QUOTING_STYLE=literal ls -ld /dev/disk/by-id/* /dev/disk/by-uuid/* /dev/disk/by-label/* /dev/mapper/*

# A dead file server must not hide the sizes of the other mounts.
sizes() { bounded stat -f -c '%S %b %a %c %d %n' "$@"; }
mount_sizes() {
	while read -r device point type _; do
		case $device in /* | \\* | *:/*) ;; *) continue ;; esac
		# shellcheck disable=SC2059 # The format undoes the octal escapes.
		case $point in *\\*) point=$(printf "$(printf %s "$point" | sed 's/%/%%/g')") ;; esac
		case $type in
		nfs* | cifs | smb* | ceph | fuse*) sizes "$point" ;;
		*) set -- "$@" "$point" ;;
		esac
	done </proc/mounts
	sizes "$@"
}
section sizes
mount_sizes

if have vgs && [ -w /dev/mapper/control ]; then
	for kind in vgs:vg_name,vg_size,vg_free,lv_count,pv_count lvs:lv_name,lv_size,vg_name pvs:pv_name,pv_size,pv_free,vg_name; do
		section "${kind%:*}"
		LC_ALL=C bounded "${kind%:*}" --noheadings --nosuffix --units g --separator , -o "${kind#*:}"
	done
fi
