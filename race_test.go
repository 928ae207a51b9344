//go:build race

package kopi_test

// The race detector's cost for each event grows with the number of goroutines that are alive.
func init() { mostAtOnce = 1000 }
