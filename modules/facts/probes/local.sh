for file in "$fact_path"/*.fact; do
	[ -e "$file" ] || continue
	section "fact ${file##*/}"
	case $file in /*) ;; *) file=./$file ;; esac
	if [ -x "$file" ]; then PATH=$user_path "$file" </dev/null; else cat "$file"; fi
	code=$?
	section "code ${file##*/}"
	printf %s "$code"
done
