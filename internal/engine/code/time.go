package code

import (
	"sync/atomic"
	"time"
)

var compileTime, compilations atomic.Int64

// CountCompileTime adds the time since a compilation started to CompileTime.
func CountCompileTime(start time.Time) {
	compileTime.Add(int64(time.Since(start)))
	compilations.Add(1)
}

// Compilations returns how many there have been.
func Compilations() int64 { return compilations.Load() }

// CompileTime returns how long all compilations have taken.
func CompileTime() time.Duration { return time.Duration(compileTime.Load()) }
