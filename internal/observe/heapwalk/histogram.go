package heapwalk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// Row sums the objects of one class.
type Row struct {
	Class        *meta.Class
	Count, Bytes int
}

// Histogram returns a row for each class that has reachable objects, with those that take most space first.
func Histogram(s Strength) ([]*Row, error) {
	rows := map[*meta.Class]*Row{}
	err := Objects(s, func(r object.Ref) {
		c := meta.ClassOf(r)
		row := rows[c]
		if row == nil {
			row = &Row{Class: c}
			rows[c] = row
		}
		row.Count, row.Bytes = row.Count+1, row.Bytes+r.Size()
	})
	return slices.SortedFunc(maps.Values(rows), func(a, b *Row) int {
		return cmp.Or(b.Bytes-a.Bytes, strings.Compare(a.Class.Name, b.Class.Name))
	}), err
}
