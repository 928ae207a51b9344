package kopi_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kopi-jvm/kopi"
)

func TestFunctionsGetAllKindsOfArguments(t *testing.T) {
	got := as[float64](t)(fixture.Call("callWide", func(z bool, b int8, s int16, c rune, i int, j int64, f float32, d float64, text string, a []int) float64 {
		equal(t, []any{z, b, s, c, i, j, f, d, text, a}, []any{true, int8(-1), int16(-2), 'c', -4, int64(1 << 40), float32(.5), .25, "t", []int{7}})
		return -1.5
	}))
	equal(t, got, -1.5)
}

func TestMethodsImplementAnInterface(t *testing.T) {
	n := 0
	counting := kopi.Methods{
		"hasNext":  func() bool { return n < 3 },
		"next":     func() int { n++; return n },
		"toString": func() string { return "counting" },
	}
	equal(t, as[[]int](t)(fixture.Call("drain", counting)), []int{1, 2, 3})
	equal(t, value(t)(class(t, "java.util.Iterator").From(counting)).String(), "counting")

	for want, methods := range map[string]kopi.Methods{
		"java.util.Iterator also needs:\n\tnext()": {"hasNext": counting["hasNext"]},
		"java.util.Iterator has no method nxet":    {"nxet": counting["next"]},
		"the method next is not a function":        {"next": 1},
		"a Go func() can't stand for any of":       {"next": func() {}},
	} {
		refused(t, errorOf(fixture.Call("drain", methods)), want)
	}
}

func TestCallbacksCallJavaOnTheirOwnThread(t *testing.T) {
	lock, threads := value(t)(fixture.New()), class(t, "java.lang.Thread")
	var down func() (int, error)
	depth := 0
	down = func() (int, error) {
		if depth++; depth == 50 {
			return kopi.As[int](fixture.Call("add", depth, 0))
		}
		return kopi.As[int](fixture.Call("locked", lock, down))
	}
	equal(t, as[int](t)(fixture.Call("locked", lock, down)), 50)

	equal(t, as[string](t)(fixture.Call("onNewThread", func() (kopi.Value, error) {
		current, err := threads.Call("currentThread")
		if err != nil {
			return current, err
		}
		return current.Call("getName")
	})), "other")
}

func TestCallbacksOnVirtualThreads(t *testing.T) {
	executor, err := class(t, "java.util.concurrent.Executors").Call("newVirtualThreadPerTaskExecutor")
	if jdk, _ := kopi.FindJDK(""); jdk.Feature() < 21 {
		t.Skip("the JDK has no virtual threads")
	}
	threads := class(t, "java.lang.Thread")
	future := value(t)(value(t)(executor, err).Call("submit", func() (kopi.Value, error) {
		if _, err := threads.Call("sleep", 1); err != nil {
			return kopi.Value{}, err
		}
		return threads.Call("currentThread")
	}))
	equal(t, as[bool](t)(value(t)(future.Call("get")).Call("isVirtual")), true)
}

func TestFailuresOfCallbacks(t *testing.T) {
	mine := errors.New("mine")
	_, rethrown := fixture.Call("fail")
	for want, f := range map[string]any{
		"kopi.GoError: mine":                       func() (int, error) { return 0, mine },
		"kopi.GoPanic: boom":                       func() int { panic("boom") },
		"kopi.GoPanic: runtime error: invalid":     func() int { return *(*int)(nil) },
		"java.lang.IllegalStateException: wrapped": func() (int, error) { return 0, rethrown },
		"java.io.IOException: made":                func() (int, error) { return 0, &kopi.Exception{Class: "java.io.IOException", Message: "made"} },
		"java.lang.ClassCastException: throwing":   func() (int, error) { return 0, &kopi.Exception{Class: "Fixture"} },
		"java.lang.ClassCastException: the result": func() chan int { return nil },
	} {
		if got := as[string](t)(fixture.Call("caught", f)); !strings.HasPrefix(got, "caught "+want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	if _, err := fixture.Call("onNewThread", func() (int, error) { return 0, mine }); !errors.Is(err, mine) {
		t.Errorf("%+v does not wrap the callback's error", err)
	}
	_, err := fixture.Call("onNewThread", func() int { panic(mine) })
	if p, ok := errors.AsType[*kopi.PanicError](err); !ok || !errors.Is(err, mine) || !bytes.Contains(p.Stack, []byte("TestFailuresOfCallbacks")) {
		t.Errorf("%+v does not wrap the panic", err)
	}
	list := value(t)(class(t, "java.util.List").Call("of", "a"))
	thrown(t, errorOf(list.Call("forEach", func(string) *kopi.Exception { return &kopi.Exception{Class: "java.lang.Error"} })), "java.lang.Error")
	value(t)(list.Call("forEach", func(string) *kopi.Exception { return nil }))
	refused(t, errorOf(list.Call("forEach", func(int) {})), "ClassCastException: argument 1 of a Go func(int): can't convert java.lang.String to Go int")
}

func TestGoexitInACallbackCostsOnlyItsThread(t *testing.T) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = fixture.Call("caught", func() int { runtime.Goexit(); return 0 })
		t.Error("the call returned")
	}()
	<-ended
	value(t)(class(t, "java.lang.System").Call("gc"))
	equal(t, as[int](t)(fixture.Call("add", 1, 2)), 3)
}

func TestReadersAndWritersAsStreams(t *testing.T) {
	data := bytes.Repeat([]byte("\xff0123456789"), 10000)
	for _, r := range []io.Reader{bytes.NewReader(data), iotest.DataErrReader(bytes.NewReader(data)), iotest.HalfReader(bytes.NewReader(data))} {
		var out bytes.Buffer
		equal(t, as[int](t)(fixture.Call("copy", r, bufio.NewWriter(&out))), len(data))
		equal(t, bytes.Equal(out.Bytes(), data), true)
	}

	var out bytes.Buffer
	stream := value(t)(class(t, "java.io.OutputStream").From(&out))
	value(t)(stream.Call("write", data))
	equal(t, bytes.Equal(out.Bytes(), data), true)
	thrown(t, errorOf(stream.Call("write", data, 1, len(data))), "java.lang.IndexOutOfBoundsException")

	broken := errors.New("broken")
	_, err := fixture.Call("copy", io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(broken)), io.Discard)
	if exception(t, err, "java.io.IOException").Message != "broken" || !errors.Is(err, broken) {
		t.Errorf("%+v does not wrap the reader's error", err)
	}
}

func TestStreamsAsReadersAndWriters(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789"), 4000)
	var packed bytes.Buffer
	w := as[io.WriteCloser](t)(class(t, "java.util.zip.GZIPOutputStream").New(&packed))
	check(t, errorOf(w.Write(data)))
	check(t, w.Close())
	check(t, iotest.TestReader(as[io.Reader](t)(class(t, "java.util.zip.GZIPInputStream").New(&packed)), data))
}
