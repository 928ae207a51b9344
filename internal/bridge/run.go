//go:build linux && amd64

package bridge

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// run runs f on the calling goroutine's Java thread, and frees its local handles. An exception becomes a Go error.
func run(f func(*thread.Thread) error) error { return runAs(false, f) }

func runAs(urgent bool, f func(*thread.Thread) error) (err error) {
	c, outermost, err := claim(urgent)
	if err != nil {
		return err
	}
	t, panicsOnFault := c.t, debug.SetPanicOnFault(true)
	defer func() {
		debug.SetPanicOnFault(panicsOnFault)
		if cause := recover(); cause != nil {
			c.owner.Store(gone)
			err = survive(t, cause)
		}
		c.release(outermost)
	}()
	t.Unblock()
	if c.fresh {
		c.fresh = false
		t.Arrive(raw.Address(c.owner.Load()))
		t.ClearInterrupt()
	}
	mark := t.Mark()
	if err = f(t); err != nil {
		err = errorToGo(t, err)
	}
	t.Release(mark)
	t.State.Store(thread.Blocked)
	return err
}

// Do runs f with one Java thread for all the calls that it makes, which it interrupts if the context ends.
func Do(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c, outermost, err := claim(false)
	if err != nil {
		return err
	}
	defer c.release(outermost)
	if ctx.Done() == nil {
		return f()
	}
	if err := run(func(*thread.Thread) error { return nil }); err != nil { // an old interrupt is cleared before ours can come
		return err
	}
	delivered := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(delivered)
		c.cancelled.Add(1)
		_ = runAs(true, c.interrupt) // It fails only if the VM has halted or has no memory, and then so does the call.
	})
	defer func() {
		if !stop() {
			<-delivered
			_ = run(clearInterrupt)      // likewise
			if c.cancelled.Add(-1) > 0 { // That may have been the interrupt of an enclosing Do too.
				_ = run(c.interrupt)
			}
		}
	}()
	if err = f(); err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return err
}

// interrupt interrupts the caller's Java thread from t.
func (c *caller) interrupt(t *thread.Thread) error {
	_, err := send(t, t.Handle(c.t.Object), "interrupt", "()V")
	return err
}

func clearInterrupt(t *thread.Thread) error {
	_, err := load.CallStatic(t, "java/lang/Thread", "interrupted", "()Z")
	return err
}

// callGo runs the program's code for Java, with t blocked. Calls that it makes run on t. It returns f's error or panic
// as an exception of the class GoError or GoPanic.
func callGo(t *thread.Thread, f func() error) error {
	p := here()
	c := p.current()
	if c == nil {
		c = &caller{t: t}
		c.owner.Store(uintptr(p.system))
		defer p.last.Store(p.last.Swap(c))
	}
	t.State.Store(thread.Blocked)
	failure := c.protect(f)
	t.Unblock()
	if failure == nil {
		return nil
	}
	return failure.throw(t)
}

// protect describes how f failed, or returns nil.
func (c *caller) protect(f func() error) (result *failure) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(false))
	returned := false
	defer func() {
		if cause := recover(); cause != nil {
			result = &failure{class: goPanic, err: public.Panic(cause, debug.Stack()), message: fmt.Sprint(cause)}
		} else if !returned {
			// runtime.Goexit can't be stopped, so the Java frames under it never go on, and their thread is lost.
			c.owner.Store(gone)
		}
	}()
	if err := f(); err != nil {
		result = &failure{class: goError, err: err, message: err.Error(), exception: public.AsException(err)}
	}
	returned = true
	return result
}
