package jni

import (
	"math"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// stringArg reads a jstring.
func stringArg(a *thread.Args) (object.Ref, error) {
	s := a.Handle().Ref()
	switch {
	case s == object.Null:
		return s, errNull
	case !lang.IsInstance(s, lang.Classes.String):
		return s, throw.IllegalArgument.New("JNI needs a string")
	}
	return s, nil
}

func newString(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	units, length := a.Address(), a.Int()
	if length < 0 {
		return thread.Void, throw.NegativeArraySize.Newf("%d", length)
	}
	return native.Reference(lang.NewStringOf(t, raw.Slice[uint16](units, length)))
}

func newStringUTF(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	text := a.Address()
	if text == 0 {
		return thread.Void, nil
	}
	return native.Reference(lang.NewString(t, raw.CString(text)))
}

func getStringLength(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, err := stringArg(a)
	if err != nil {
		return thread.Void, err
	}
	return thread.Int(lang.StringLength(s)), nil
}

func getStringUTFLengthAsLong(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, err := stringArg(a)
	if err != nil {
		return thread.Void, err
	}
	return thread.Long(len(lang.UTF(s))), nil
}

func getStringUTFLength(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	length, err := getStringUTFLengthAsLong(t, a)
	return thread.Int(int32(min(length.Long(), math.MaxInt32-1))), err
}

// getStringChars is also GetStringCritical. The copy ends in a zero unit, on which some libraries rely.
func getStringChars(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, err := stringArg(a)
	if err != nil {
		return thread.Void, err
	}
	length := lang.StringLength(s)
	at, err := native.Malloc(t, 2*(length+1))
	if err != nil {
		return thread.Void, err
	}
	units := raw.Slice[uint16](at, length+1)
	lang.AppendUnits(units[:0], s, 0, length)
	units[length] = 0
	setIsCopy(a.Address(), true)
	return thread.Long(at), nil
}

func getStringUTFChars(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, err := stringArg(a)
	if s == object.Null {
		return thread.Void, nil
	} else if err != nil {
		return thread.Void, err
	}
	at, err := native.NewCString(t, lang.UTF(s))
	setIsCopy(a.Address(), true)
	return thread.Long(at), err
}

func releaseString(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	native.Free(t, a.Skip(1).Address())
	return thread.Void, nil
}

// stringRegionArgs reads a string, a range of it and a buffer.
func stringRegionArgs(a *thread.Args) (s object.Ref, start, length int, buffer raw.Address, err error) {
	s, err = stringArg(a)
	start, length, buffer = a.Int(), a.Int(), a.Address()
	if err == nil && (start < 0 || length < 0 || start+length > lang.StringLength(s)) {
		err = throw.StringIndexOutOfBounds.Bare()
	}
	return s, start, length, buffer, err
}

func getStringRegion(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, start, length, buffer, err := stringRegionArgs(a)
	if err == nil {
		lang.AppendUnits(raw.Slice[uint16](buffer, length)[:0], s, start, length)
	}
	return thread.Void, err
}

func getStringUTFRegion(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, start, length, buffer, err := stringRegionArgs(a)
	if err == nil && buffer != 0 {
		const usual = 128
		text := append(classfile.EncodeUTF(make([]byte, 0, usual), lang.AppendUnits(make([]uint16, 0, usual), s, start, length)), 0)
		copy(raw.Bytes(buffer, len(text)), text)
	}
	return thread.Void, err
}
