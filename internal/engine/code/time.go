package code

import (
	"sync/atomic"
	"time"
)

var compileTime atomic.Int64

// CountCompileTime adds the time since a compilation started to CompileTime.
func CountCompileTime(start time.Time) { compileTime.Add(int64(time.Since(start))) }

// CompileTime returns how long all compilations have taken.
func CompileTime() time.Duration { return time.Duration(compileTime.Load()) }
