for name in "$python" /usr/bin/python3 python3; do
	if [ -n "$name" ] && have "$name"; then
		section python
		bounded "$name" -ISc 'import sys; print(*sys.version_info, sys.implementation.name, sys.executable)'
		break
	fi
done
