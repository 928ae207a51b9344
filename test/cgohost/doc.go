// Package cgohost gives the tests of the Go API C code of their own, as a host that uses cgo has. Without cgo it is empty.
package cgohost
