//go:build cgo

package native

// startsInC says that the process began in the C library's start-up code.
const startsInC = true
