export CGO_ENABLED := 0

LINT_VERSION := v2.15.0
LINT := $(or $(shell command -v golangci-lint),build/tools/$(LINT_VERSION)/golangci-lint)

.PHONY: all jdk demo test bench lint clean

all:
	go build -trimpath -o bin/kopi ./cmd/kopi

jdk:
	@scripts/need-jdk

# The JDK's compiler runs on Kopi, and then so does its output.
demo: all jdk
	bin/kopi -m jdk.compiler/com.sun.tools.javac.Main -d build/examples examples/*.java
	bin/kopi -cp build/examples Mandelbrot

test: jdk
	go test -timeout 20m ./...

# For example: make bench BENCH='-groups peak -pairs 5'
bench: all jdk
	go run ./bench $(BENCH)

lint: $(LINT)
	go vet ./...
	$(LINT) run

build/tools/%/golangci-lint:
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

clean:
	rm -rf bin build
