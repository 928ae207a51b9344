//go:build linux && amd64

package bridge

import (
	"io"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Java's arrays move, so the program's readers and writers get a chunk of Go's memory.
type chunk [32 * raw.KiB]byte

var chunks sync.Pool

func takeChunk() *chunk {
	if c, ok := chunks.Get().(*chunk); ok {
		return c
	}
	return new(chunk)
}

// readRange reads the arguments (byte[] b, int off, int len).
func readRange(a *thread.Args) (array handle.Handle, offset, length int, err error) {
	array, offset, length = a.Handle(), a.Int(), a.Int()
	if array.IsNull() {
		return array, 0, 0, throw.NullPointer.Bare()
	}
	if size := array.Ref().Length(); offset < 0 || length < 0 || offset+length > size {
		err = throw.IndexOutOfBounds.Newf("Range [%d, %d + %d) out of bounds for length %d", offset, offset, length, size)
	}
	return array, offset, length, err
}

// callIO is callGo for a method that throws IOException, which it wraps an error in.
func callIO(t *thread.Thread, f func() error) error {
	var message *string
	err := callGo(t, func() error {
		err := f()
		if err != nil {
			message = new(err.Error())
		}
		return err
	})
	if message == nil {
		return err
	}
	cause := t.Catch(err)
	if load.IsA(cause.Ref(), ioException) {
		return t.Throw(cause.Ref())
	}
	return ioException.Wrap(*message, cause)
}

const ioException throw.Class = "java/io/IOException"

// goReader is an InputStream.
type goReader struct {
	io.Reader
	later error // came with the bytes that were read last
}

func newInputStream(t *thread.Thread, class *meta.Class, r io.Reader) (handle.Handle, error) {
	const methods = "read()I" + methodSeparator + "read([BII)I"
	return instantiate(t, blueprint{"kopi/GoInputStream", class, methods}, &goReader{Reader: r})
}

// fill reads at least one byte, or returns -1 at the end.
func (r *goReader) fill(t *thread.Thread, p []byte) (n int, err error) {
	const mostEmptyReads = 100
	err = callIO(t, func() (err error) {
		err, r.later = r.later, nil
		for tries := 0; n == 0 && err == nil; tries++ {
			if tries == mostEmptyReads {
				return io.ErrNoProgress
			}
			n, err = r.Read(p)
		}
		switch {
		case len(p[:n:len(p)]) > 0: // a count that is out of range is the reader's panic
			r.later = err
		case err == io.EOF:
			n = -1
		default:
			return err
		}
		return nil
	})
	return n, err
}

func (r *goReader) serve(t *thread.Thread, m *meta.Method, a *thread.Args) (thread.Value, error) {
	buffer := takeChunk()
	defer chunks.Put(buffer)
	if m.Descriptor() == "()I" {
		n, err := r.fill(t, buffer[:1])
		if n > 0 {
			n = int(buffer[0])
		}
		return thread.Int(n), err
	}
	array, offset, length, err := readRange(a)
	if err != nil || length == 0 {
		return thread.Int(0), err
	}
	n, err := r.fill(t, buffer[:min(length, len(buffer))])
	if err == nil && n > 0 {
		copy(array.Ref().ElementBytes()[offset:], buffer[:n])
	}
	return thread.Int(n), err
}

// goWriter is an OutputStream.
type goWriter struct{ io.Writer }

func newOutputStream(t *thread.Thread, class *meta.Class, w io.Writer) (handle.Handle, error) {
	const methods = "write(I)V" + methodSeparator + "write([BII)V" + methodSeparator + "flush()V"
	return instantiate(t, blueprint{"kopi/GoOutputStream", class, methods}, goWriter{w})
}

func (w goWriter) drain(t *thread.Thread, p []byte) error {
	return callIO(t, func() error {
		n, err := w.Write(p)
		if err == nil && n < len(p) {
			return io.ErrShortWrite
		}
		return err
	})
}

func (w goWriter) serve(t *thread.Thread, m *meta.Method, a *thread.Args) (thread.Value, error) {
	if m.Name() == "flush" {
		if flusher, ok := w.Writer.(interface{ Flush() error }); ok {
			return thread.Void, callIO(t, flusher.Flush)
		}
		return thread.Void, nil
	}
	buffer := takeChunk()
	defer chunks.Put(buffer)
	if m.Descriptor() == "(I)V" {
		buffer[0] = byte(a.Int())
		return thread.Void, w.drain(t, buffer[:1])
	}
	array, offset, length, err := readRange(a)
	for end := offset + length; err == nil && offset < end; offset += len(buffer) {
		n := copy(buffer[:], array.Ref().ElementBytes()[offset:end])
		err = w.drain(t, buffer[:n])
	}
	return thread.Void, err
}

// javaStream is a Java stream as Go uses it.
type javaStream struct{ stream Value }

func (s javaStream) call(name string, args ...Arg) (Value, error) {
	return (&Method{Target: s.stream, Name: name}).Call(args)
}

func (s javaStream) Close() error {
	_, err := s.call("close()")
	return err
}

type javaReader struct{ javaStream }

func (r javaReader) Read(p []byte) (int, error) {
	result, err := r.call("read(byte[])", Arg{Other: p[:min(len(p), len(chunk{}))]})
	n, _ := result.Integer()
	if n < 0 {
		return 0, io.EOF
	}
	return int(n), err
}

type javaWriter struct{ javaStream }

func (w javaWriter) Write(p []byte) (n int, err error) {
	for n < len(p) {
		part := p[n:min(len(p), n+len(chunk{}))]
		if _, err := w.call("write(byte[])", Arg{Other: part}); err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}
