if have capsh; then
	section caps
	capsh --print
fi
