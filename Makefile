export CGO_ENABLED := 0

LINT_VERSION := v2.15.0
LINT := $(or $(shell command -v golangci-lint),build/tools/$(LINT_VERSION)/golangci-lint)

NFPM := build/tools/nfpm-v2.46.0/nfpm
DIST := build/dist
SPARK := build/spark
CONDA = $(shell command -v micromamba || command -v mamba || command -v conda || true)

.PHONY: all jdk examples demo test test-page test-race test-spark soak dist bench bench-embed lint lint-page clean

all:
	go build -trimpath -o bin/kopi ./cmd/kopi

jdk:
	@scripts/need-jdk

JAVAC := bin/kopi -m jdk.compiler/com.sun.tools.javac.Main -g

# The JDK's compiler runs on Kopi, and then so does its output.
examples: all jdk
	$(JAVAC) -d build/examples examples/*.java

demo: examples
	bin/kopi -cp build/examples Mandelbrot

test: jdk
	go test -timeout 20m ./...
	$(MAKE) test-race

# The Go API's tests again, in a host that uses cgo.
test-race: jdk
	CGO_ENABLED=1 go test -race .

# The inspector's page, in headless Chromium. Only these two targets need Node.js.
test-page: examples node_modules/.package-lock.json
	$(JAVAC) -d build/browser test/browser/*.java
	CLASSPATH=build/examples:build/browser npm test

lint-page: node_modules/.package-lock.json
	npm run lint

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

# Half an hour of Tomcat on two collectors, then H2 killed 100 times. They need Debian's packages, which a skip names.
soak: jdk
	go test ./test -run 'TestTomcatSoak|TestKilledDatabase' -v -count 1 -parallel 2 -timeout 0 -soak 30m -kills 100

test-spark: $(SPARK)/installed
	go test ./test -run TestSpark -v -count 1 -timeout 40m -spark '$(abspath $(SPARK))'

$(SPARK)/installed:
	$(if $(CONDA),,$(error Spark comes from conda-forge, which needs micromamba, mamba or conda on the PATH))
	$(CONDA) create --yes --quiet --prefix '$(abspath $(SPARK))' --override-channels --channel conda-forge pyspark=4.1 openjdk=21
	touch $@

dist: $(NFPM)
	packaging/build '$(NFPM)' '$(DIST)'

build/tools/nfpm-%/nfpm:
	GOBIN='$(CURDIR)/$(@D)' go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$*

# For example: make bench BENCH='-groups peak -pairs 5'
bench: all jdk
	go run ./bench $(BENCH)

# RIVAL is a program to compare with. go doc ./bench/embed says what it must do.
bench-embed: jdk
	go build -o build/embed/call ./bench/embed/caller
	ln -f build/embed/call build/embed/method
	go run ./bench/embed $(RIVAL) build/embed/call build/embed/method

lint: $(LINT)
	go vet ./...
	$(LINT) run

build/tools/%/golangci-lint:
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

clean:
	rm -rf bin build node_modules
