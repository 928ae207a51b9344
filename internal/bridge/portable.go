// Package bridge is the machinery of the Go API: it lends Java threads to goroutines, finds members by name, converts
// values, and ties the lifetimes of objects in one heap to their users in the other.
//
// It imports vm and what that imports. Its exported functions are called by any goroutine, and return only Go errors.
// The others that take a thread run on it, under the rules of package thread. The program's own Go code runs only
// while its thread is blocked.
//
// Here the Go API stops being portable. This file is for all platforms, unsupported.go for those where Kopi can't run,
// and each other file has the constraint linux && amd64. So the root package imports only this package and flags.
package bridge

import (
	"errors"
	"reflect"
)

// ErrNotRunning is the error of all calls before Start has succeeded, and after Shutdown.
var ErrNotRunning = errors.New("the Java virtual machine is not running")

// Public describes the types of the package that users import.
type Public struct {
	Value, Class reflect.Type // both convert to Value
	Methods      reflect.Type // a map from names to functions
	Exit         func(status int) error
	Panic        func(value any, stack []byte) error
	Exception    func(*Exception) error
	// AsException is the inverse of Exception. It gives nil for any other error.
	AsException func(error) *Exception
}

// Exception describes a Throwable.
type Exception struct {
	Class, Message string
	Stack          []Frame
	Cause          error
	Object         Value
}

// Frame is a StackTraceElement.
type Frame struct {
	Class, Method, File string
	Line                int
}

// Scope says whether a value stands for an object, or for the class of which it is the java.lang.Class.
type Scope uint8

// The scopes of members.
const (
	Instance Scope = iota
	Static
)

func (s Scope) String() string { return [...]string{Instance: "instance", Static: "static"}[s] }

// Constructor is the name under which a class's constructors are found. No method of Java's can have it.
const Constructor = "new"

// UsualArgs is how many arguments a call can have without allocating.
const UsualArgs = 6
