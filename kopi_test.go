package kopi_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kopi-jvm/kopi"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

const counter = `public class Counter {
    static int runs;

    public static void main(String[] args) {
        Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {});
        runs++;
        if (args.length > 0) throw new IllegalStateException(args[0] + " " + runs);
    }
}`

// A process has one VM, so one test follows it from start to end.
func TestLifeOfAVM(t *testing.T) {
	installed, dir := jdktest.Default(t), t.TempDir()
	source := filepath.Join(dir, "Counter.java")
	if err := os.WriteFile(source, []byte(counter), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(jdktest.Tool(t, installed, "javac"), source).CombinedOutput(); err != nil {
		t.Fatalf("javac: %v\n%s", err, output)
	}
	jdk, err := kopi.FindJDK(installed.Home)
	if err != nil {
		t.Fatal(err)
	}

	if _, err := kopi.Start(jdk, "-Xmisspelt"); err == nil {
		t.Fatal("an unknown option was accepted")
	}
	vm, err := kopi.Start(jdk, "-Djava.class.path="+dir, "-Xmx16m")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := kopi.Start(jdk); err == nil {
		t.Error("a second VM started")
	}

	if err := vm.RunMain("Counter"); err != nil {
		t.Error(err)
	}
	const want = kopi.UncaughtError("java.lang.IllegalStateException: run 2")
	if err := vm.RunMain("Counter", "run"); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}

	if err := vm.Shutdown(); err != nil {
		t.Error(err)
	}
	if err := vm.RunMain("Counter"); err == nil {
		t.Error("a class ran after the shutdown")
	}
}
