package handle

import (
	"maps"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

func TestNull(t *testing.T) {
	if !Null.IsNull() || Null.Ref() != object.Null || new(Table).Contains(Null) {
		t.Error("the null handle stands for something")
	}
}

func TestTableAgainstAMap(t *testing.T) {
	if err := metaspace.Init(0); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		table := Table{Arena: new(metaspace.Arena)}
		defer table.Arena.Release()
		var handles []Handle
		want := map[Handle]object.Ref{}
		for i := range rapid.IntRange(0, 300).Draw(t, "steps") {
			if last := len(handles) - 1; last >= 0 && rapid.IntRange(0, 3).Draw(t, "step") == 3 {
				table.Delete(handles[last])
				delete(want, handles[last])
				handles = handles[:last]
				continue
			}
			r := object.Ref(i % 5)
			h := table.New(r)
			if _, taken := want[h]; taken || h == Null || h.Ref() != r || h.IsNull() != (r == object.Null) || !table.Contains(h) {
				t.Fatalf("New(%d) = %#x", r, h)
			}
			handles, want[h] = append(handles, h), r
		}
		if table.Contains(To(metaspace.New[object.Ref](table.Arena))) {
			t.Fatalf("the table claims a slot that is not its own")
		}
		got := map[Handle]object.Ref{}
		table.Visit(func(slot *object.Ref) { got[To(slot)] += *slot })
		if maps.DeleteFunc(want, func(_ Handle, r object.Ref) bool { return r == object.Null }); !maps.Equal(got, want) {
			t.Fatalf("visited %v, want %v", got, want)
		}
	})
}

func TestJNIReferencesTakeNoMetaspace(t *testing.T) {
	before, _, _ := metaspace.Usage()
	for _, table := range []*Table{&Native, &Weak} {
		var handles []Handle
		for i := range 3 * largestBlock {
			handles = append(handles, table.New(object.Ref(i+1)))
		}
		runtime.GC()
		for i, h := range handles {
			if h.Ref() != object.Ref(i+1) || !table.Contains(h) {
				t.Fatalf("handle %d holds %d", i, h.Ref())
			}
		}
	}
	if after, _, _ := metaspace.Usage(); after != before {
		t.Errorf("Metaspace has grown from %d to %d bytes", before, after)
	}
}
