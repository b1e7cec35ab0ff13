# shellcheck shell=sh disable=SC2154
# Takes the host's lock for the run $1, described by $2, on the controller's process $3.
#
# The lock names the process that serves this connection, and counts only while
# that lives. So a run that is killed leaves nothing to clear by hand.
# Its scripts go on, though, and each holds kube.work until it ends.
exec 8<&- # this script is not one to wait for
stat_field() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d' ' -f"$2"; }
started() { [ "$(stat_field "$1" 1)" = Z ] || stat_field "$1" 20; }

holder=$$
while parent=$(stat_field "$holder" 2) && [ "$parent" -gt 1 ]; do
	holder=$parent
	case $(cat "/proc/$holder/comm") in sshd* | dropbear*) break ;; esac
	[ "$holder" != "$3" ] || break
done

mkdir -p "$run"
umask 077 # whoever can open a file can hold it
exec 9>>"$run"/kube.guard
flock 9
if [ -s "$run"/kube.lock ]; then
	read -r id pid since who <"$run"/kube.lock
	if [ "$(started "$pid")" = "$since" ]; then
		[ "$id" != "$1" ] || exit 0
		fail "another run is at work: $who. If its machine is gone, end process $pid on this host"
	fi
fi
for comm in $(grep -lsx kubeadm /proc/[0-9]*/comm || true); do
	pid=${comm%/comm}
	pid=${pid#/proc/}
	[ -z "$(started "$pid")" ] || fail "a kubeadm is still at work, as process $pid: wait for it to end. Its log may be in /var/log/gplay"
done
exec 8>>"$run"/kube.work
flock -w 5 8 || fail "a step of an earlier run is still at work: wait for it to end. Its processes have $run/kube.work open"
printf '%s %s %s %s\n' "$1" "$holder" "$(started "$holder")" "$2" >"$run"/kube.lock
