if [ ! -r /proc/self/environ ]; then
	section env
	PATH=$_user_path env -0
fi
