# Waits for the end of its input, then removes all that a lab left.
dir=$1 cgroup=$2
read -r _
tries=0
while [ -d "$cgroup" ]; do
	echo 1 >"$cgroup/cgroup.kill"
	find "$cgroup" -depth -type d -delete && break
	[ $((tries += 1)) -lt 600 ] || exit 1
	sleep 0.1
done
rm -rf --one-file-system "$dir"
