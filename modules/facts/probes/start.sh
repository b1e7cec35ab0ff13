# The probes print what the host knows, and the controller parses it. Their cost
# is the processes that they start, so they use builtins where they can, and
# leave the reading of whole files to one "head" in end.sh.
mark=$1 fact_path=$2 limit=$3 python=$4
set --
user_path=$PATH
PATH=$PATH:/sbin:/usr/sbin:/usr/local/sbin
section() { printf '\n%s %s\n' "$mark" "$1"; }
have() { command -v "$1" >/dev/null; }
bounded() { if have timeout; then timeout -s KILL "$limit" "$@"; else "$@"; fi; }
commands() {
	section commands
	for name; do if have "$name"; then printf '%s\n' "$name"; fi; done
}
paths() {
	section paths
	for name; do if [ -e "$name" ]; then printf '%s\n' "$name"; fi; done
}
# The first lines of small files, as in /sys.
values() {
	section values
	for name; do
		[ -e "$name" ] || continue
		line=
		IFS= read -r line <"$name"
		printf '%s\t%s\n' "$name" "$line"
	done
}
# Where links to folders lead.
targets() {
	section values
	for name; do if cd -P "$name"; then printf '%s\t%s\n' "$name" "$PWD"; fi; done
	cd "$user_dir" || :
}
user_dir=$PWD
{
