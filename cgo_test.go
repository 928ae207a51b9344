//go:build cgo

package kopi_test

import (
	"testing"

	"github.com/kopi-jvm/kopi"
	"github.com/kopi-jvm/kopi/test/cgohost"
)

func TestCallsFromThreadsOfC(t *testing.T) {
	for i := range 20 {
		var sum int
		var err error
		check(t, cgohost.OnCThread(func() { sum, err = kopi.As[int](fixture.Call("add", i, 1)) }))
		check(t, err)
		equal(t, sum, i+1)
	}
}

func TestCallbackThatUsesC(t *testing.T) {
	got := as[int](t)(fixture.Call("onNewThread", func() (sum int, err error) {
		if err := cgohost.OnCThread(func() { sum, err = kopi.As[int](fixture.Call("add", 2, 3)) }); err != nil {
			return 0, err
		}
		return sum, err
	}))
	equal(t, got, 5)
}
