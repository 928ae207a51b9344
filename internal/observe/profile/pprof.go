package profile

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// message is an encoded protocol buffer. The library that reads and writes pprof compiles regular expressions when a
// program starts, so only the tests use it.
type message []byte

func (m message) number(field int, v int64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, uint64(field)<<3), uint64(v))
}

func (m message) bytes(field int, b []byte) message {
	const delimited = 2
	return append(binary.AppendUvarint(binary.AppendUvarint(m, uint64(field)<<3|delimited), uint64(len(b))), b...)
}

// numbers makes a message whose first fields are all numbers.
func numbers(values ...int64) (m message) {
	for i, v := range values {
		m = m.number(i+1, v)
	}
	return m
}

// The fields of pprof's Profile.
const (
	sampleTypeField, sampleField, mappingField, locationField, functionField, stringField = 1, 2, 3, 4, 5, 6
	startField, durationField, periodTypeField, periodField                               = 9, 10, 11, 12
)

// onlyMapping is the id of the one mapping, which tells pprof that all locations have their names.
const onlyMapping = 1

type encoder struct {
	out                message
	strings, locations map[string]int64
	functions          map[[2]string]int64
}

func (e *encoder) text(s string) int64 {
	n, ok := e.strings[s]
	if !ok {
		n = int64(len(e.strings))
		e.strings[s], e.out = n, e.out.bytes(stringField, []byte(s))
	}
	return n
}

// function has no system name, since pprof would take Java's names for those of C++ and cut "<init>" off.
func (e *encoder) function(f Frame) int64 {
	key := [2]string{f.Name, f.File}
	id, ok := e.functions[key]
	if !ok {
		id = int64(len(e.functions)) + 1
		function := numbers(id, e.text(f.Name), 0, e.text(f.File))
		e.functions[key], e.out = id, e.out.bytes(functionField, function)
	}
	return id
}

// location takes a frame with those that are inlined in it.
func (e *encoder) location(frames []Frame) int64 {
	const lineField = 4
	var lines message
	for _, f := range frames {
		lines = lines.bytes(lineField, numbers(e.function(f), int64(f.Line)))
	}
	id, ok := e.locations[string(lines)]
	if !ok {
		id = int64(len(e.locations)) + 1
		e.locations[string(lines)], e.out = id, e.out.bytes(locationField, append(numbers(id, onlyMapping), lines...))
	}
	return id
}

func (e *encoder) sample(s Stack) {
	const idField, valueField = 1, 2
	var m message
	for frames := s.Frames; len(frames) > 0; {
		n := slices.IndexFunc(frames, func(f Frame) bool { return f.Kind != Inlined }) + 1
		if n == 0 {
			n = len(frames)
		}
		m, frames = m.number(idField, e.location(frames[:n])), frames[n:]
	}
	e.out = e.out.bytes(sampleField, m.number(valueField, s.Count).number(valueField, s.Value))
}

// WritePprof writes the profile as pprof reads it.
func (p *Profile) WritePprof(w io.Writer) error {
	e := encoder{strings: map[string]int64{}, locations: map[string]int64{}, functions: map[[2]string]int64{}}
	e.text("")
	types, period := [4]string{"samples", "count", "cpu", "nanoseconds"}, int64(Interval)
	if p.OfAllocations {
		types, period = [4]string{"alloc_objects", "count", "alloc_space", "bytes"}, AllocationInterval
	}
	count, value := numbers(e.text(types[0]), e.text(types[1])), numbers(e.text(types[2]), e.text(types[3]))
	const yes = 1 // it has functions, file names, line numbers and inlined frames
	mapping := numbers(onlyMapping, 0, 0, 0, e.text("java"), 0, yes, yes, yes, yes)
	e.out = e.out.bytes(sampleTypeField, count).bytes(sampleTypeField, value).bytes(mappingField, mapping).
		bytes(periodTypeField, value).number(periodField, period).
		number(startField, p.Start.UnixNano()).number(durationField, int64(p.Duration))
	for _, s := range p.Stacks {
		e.sample(s)
	}
	zipped := gzip.NewWriter(w)
	_, err := zipped.Write(e.out)
	return errors.Join(err, zipped.Close())
}
