module github.com/kopi-jvm/kopi

go 1.26.0

ignore ./build

require (
	github.com/ebitengine/purego v0.11.3
	github.com/go-analyze/charts v0.6.4
	github.com/google/go-cmp v0.7.0
	golang.org/x/arch v0.33.0
	golang.org/x/sys v0.50.0
	pgregory.net/rapid v1.3.0
)

require github.com/google/pprof v0.0.0-20261207092506-5fc685c84086

require github.com/cespare/xxhash/v2 v2.3.0

require (
	github.com/golang/freetype v0.0.0-20170609003504-e2365dfdc4a0 // indirect
	golang.org/x/image v0.45.0 // indirect
)

ignore ./node_modules
