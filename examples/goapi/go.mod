module example/goapi

go 1.26.0

require gplay v0.0.0

replace gplay => ../..
