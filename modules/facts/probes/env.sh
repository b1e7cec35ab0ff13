if [ ! -r /proc/self/environ ]; then
	section env
	PATH=$user_path env -0
fi
