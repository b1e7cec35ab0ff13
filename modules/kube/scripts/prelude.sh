# shellcheck shell=sh disable=SC2034
export PATH="/usr/local/bin:$PATH:/usr/sbin:/sbin" LC_ALL=C
umask 022
etc=/etc/kubernetes state=/var/lib/gplay/kube run=/run/gplay

fail() { printf '%s\n' "$*" >&2; exit 1; }
section() { printf '\n@@%s\n' "$1"; }
has() { command -v "$1" >/dev/null; }
mark() { mkdir -p $state; echo "$1" >$state/pending; sync $state/pending; }
api_address() { sed -n 's/.*kube-apiserver\.advertise-address\.endpoint: *//p' $etc/manifests/kube-apiserver.yaml | tr -d "'\""; }
admin() { kubectl --kubeconfig $etc/admin.conf --server "https://$(api_address)" --cache-dir $run/kubectl "$@"; }
api_ready() { admin --request-timeout 10s get --raw /readyz >/dev/null 2>&1; }
listener() { ss -Hltnp "sport = :$1" | sed -n '1s/.*pid=\([0-9]*\).*/\1/p'; }
# scratch sets $dir to a private folder, which goes when the script ends.
scratch() { mkdir -p $run; dir=$(mktemp -d $run/scratch.XXXXXX); trap 'rm -rf "$dir"' EXIT; }
