package classfile

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestRenumberAnnotations(t *testing.T) {
	// I is each pool index. The annotation has an array of an enum constant and of an annotation with a string.
	const annotation = "\x00I\x00\x01\x00I[\x00\x02e\x00I\x00I@\x00I\x00\x01\x00Is\x00I"
	for attribute, body := range map[string]string{
		Annotations:          "\x00\x02" + annotation + annotation,
		ParameterAnnotations: "\x02\x00\x00\x00\x01" + annotation,
		TypeAnnotations:      "\x00\x03\x13\x00" + annotation + "\x16\x01\x01\x03\x00" + annotation + "\x11\x00\x01\x00" + annotation,
		AnnotationDefault:    "@" + annotation,
	} {
		got := []byte(body)
		RenumberAnnotations(attribute, got, func(index uint16) uint16 { return index + 1 })
		if want := bytes.ReplaceAll([]byte(body), []byte("I"), []byte("J")); !bytes.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", attribute, got, want)
		}
	}
}

func TestRenumberingAnyBytesTwiceRestoresThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		attribute := rapid.SampledFrom([]string{Annotations, ParameterAnnotations, TypeAnnotations, AnnotationDefault}).Draw(t, "attribute")
		body := rapid.SliceOf(rapid.SampledFrom([]byte("\x00\x00\x00\x01\x02\x13\x17@[es\xff"))).Draw(t, "body")
		got := bytes.Clone(body)
		for range 2 {
			RenumberAnnotations(attribute, got, func(index uint16) uint16 { return ^index })
		}
		if !bytes.Equal(got, body) {
			t.Fatalf("got %q", got)
		}
	})
}
