section user
user=${LOGNAME:-${USER:-$(id -un)}} entry=
while IFS= read -r line; do
	case $line in "$user":*) entry=$line && break ;; esac
done </etc/passwd
printf '%s\n' "$user"
if [ -n "$entry" ]; then printf '%s\n' "$entry"; else getent passwd "$user" || getent passwd "$(id -u)"; fi
if [ ! -r /proc/self/status ]; then
	section ids
	printf 'Uid: %s %s\nGid: %s %s\n' "$(id -ru)" "$(id -u)" "$(id -rg)" "$(id -g)"
fi
set -- "$@" /proc/self/status
