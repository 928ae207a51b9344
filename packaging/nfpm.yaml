# nfpm runs in the folder that becomes /usr, which is also what the tarball holds.
name: kopi
version: ${VERSION}
release: "1"
arch: amd64
section: java
maintainer: Kopi's maintainers <kopi-jvm@users.noreply.github.com>
homepage: https://github.com/kopi-jvm/kopi
description: |-
  Java virtual machine written in Go
  Kopi takes the place of the java command, and runs the class library of an
  installed OpenJDK 17, 21 or 25.
depends:
  - libc6 (>= 2.28)
  # Not a virtual package such as java17-sdk-headless, which other feature versions provide too.
  - openjdk-25-jdk-headless | openjdk-21-jdk-headless | openjdk-17-jdk-headless | temurin-25-jdk | temurin-21-jdk | temurin-17-jdk
contents:
  - src: bin/kopi
    dst: /usr/bin/kopi
  - src: share/man/man1/kopi.1.gz
    dst: /usr/share/man/man1/kopi.1.gz
  - src: share/doc/kopi
    dst: /usr/share/doc/kopi
    type: tree
deb:
  compression: xz
