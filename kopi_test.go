package kopi_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/kopi-jvm/kopi"
)

// A process has one VM, which most tests share. Those that end it, or need their own options, run in a child process.
var (
	vm      *kopi.VM
	fixture kopi.Class
	classes string
)

const childVariable = "KOPI_TEST_CLASSES"

func TestMain(m *testing.M) {
	if classes = os.Getenv(childVariable); classes != "" {
		m.Run()
	} else if err := runWithVM(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithVM(m *testing.M) error {
	jdk, err := kopi.FindJDK("")
	if err != nil {
		return err
	}
	if classes, err = os.MkdirTemp("", "kopi"); err != nil {
		return err
	}
	defer os.RemoveAll(classes)
	if err := os.Setenv("KOPI_CACHE", filepath.Join(classes, "cache")); err != nil {
		return err
	}
	javac := exec.Command(filepath.Join(jdk.Home(), "bin", "javac"), "-d", classes, "testdata/Fixture.java")
	if output, err := javac.CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, output)
	}
	if err := start("-Xmx128m"); err != nil {
		return err
	}
	m.Run()
	return nil
}

func start(options ...string) (err error) {
	if vm, err = kopi.Start(nil, append(options, kopi.ClassPath(classes))...); err == nil {
		fixture, err = vm.Class("Fixture")
	}
	return err
}

// inChild reports whether the test is in a process of its own, which has no VM yet. If not, it runs the test in one.
func inChild(t *testing.T) bool {
	t.Helper()
	if os.Getenv(childVariable) != "" {
		return true
	}
	runChild(t)
	return false
}

// runChild runs the test in a new process, and returns what that prints.
func runChild(t *testing.T) string {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.v", "-test.timeout=3m", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"="+classes, "GORACE=atexit_sleep_ms=0")
	output, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", cmp.Or(err, errors.New("the child ended before its test did")), output)
	}
	return string(output)
}

// reporter is a test, or one run of a property.
type reporter interface {
	Helper()
	Fatal(...any)
	Errorf(string, ...any)
}

func check(t reporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// as is kopi.As for a call that must succeed.
func as[T any](t reporter) func(kopi.Value, error) T {
	return func(v kopi.Value, err error) T {
		t.Helper()
		result, err := kopi.As[T](v, err)
		check(t, err)
		return result
	}
}

func value(t reporter) func(kopi.Value, error) kopi.Value { return as[kopi.Value](t) }

func class(t reporter, name string) kopi.Class {
	t.Helper()
	c, err := vm.Class(name)
	check(t, err)
	return c
}

func equal[T any](t reporter, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func refused(t reporter, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func exception(t reporter, err error, class string) *kopi.Exception {
	t.Helper()
	e, ok := errors.AsType[*kopi.Exception](err)
	if !ok || e.Class != class {
		t.Fatal("got", err, "want a", class)
	}
	return e
}

func thrown(t reporter, err error, class string) {
	t.Helper()
	_ = exception(t, err, class)
}
