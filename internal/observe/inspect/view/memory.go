package view

import (
	"fmt"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/observe/heapwalk"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/timeline"
)

const (
	mostRows      = 200
	mostInstances = 60
	mostCells     = 512
	mostLinks     = 60
)

// Area is a part of memory. Capacity is what a part of the heap may hold now, and the limit of any other.
type Area struct {
	Used     uint64 `json:"used"`
	Capacity uint64 `json:"capacity"`
}

// Areas returns Eden, the survivor space, the old generation, Metaspace, the code cache and direct memory.
func Areas() (areas []Area) {
	for _, p := range heap.Java.Pools() {
		areas = append(areas, Area{p.Used, p.Committed})
	}
	used, _, limit := metaspace.Usage()
	return append(areas, Area{uint64(used), uint64(limit)}, Area{uint64(code.Used()), uint64(code.Capacity())}, directMemory())
}

var atomicValue = lang.Field{Class: "java/util/concurrent/atomic/AtomicLong", Name: "value"}

// directMemory reads the library's own count of direct buffers.
func directMemory() Area {
	area := Area{Capacity: config.Options.MaxDirectMemorySize}
	if area.Capacity == 0 {
		area.Capacity = heap.Java.Max()
	}
	if bits := load.Boot.Loaded("java/nio/Bits"); bits != nil && bits.IsInitialized() {
		if f := bits.DeclaredField("RESERVED_MEMORY"); f != nil {
			area.Used = uint64(atomicValue.Long(bits.Mirror.Ref().Field(f.Offset)))
		}
	}
	return area
}

// Cell is a part of the old generation.
type Cell struct {
	Used      int  `json:"used"`
	Candidate bool `json:"candidate,omitempty"`
	Unswept   bool `json:"unswept,omitempty"`
}

// Generations is the inside of the survivor space and of the old generation.
type Generations struct {
	Ages        []int  `json:"ages"`
	TenuringAge int    `json:"tenuringAge"`
	Cells       []Cell `json:"cells"`
	CellSize    int    `json:"cellSize"`
	RegionSize  int    `json:"regionSize"` // 0 unless the collector is G1
	Holes       int    `json:"holes"`
	LargestHole int    `json:"largestHole"`
}

// Survey looks at the generations. The thread must be blocked.
func Survey() Generations {
	s := heap.Java.Survey(mostCells)
	g := Generations{Ages: s.Ages, TenuringAge: s.TenuringAge, CellSize: s.CellSize, Holes: s.Holes, LargestHole: s.LargestHole}
	if heap.Java.Collector() == gc.G1 {
		g.RegionSize = heap.Java.RegionSize()
	}
	for _, c := range s.Cells {
		g.Cells = append(g.Cells, Cell(c))
	}
	return g
}

// Row sums the reachable objects of one class.
type Row struct {
	Class ClassName `json:"class"`
	Count int       `json:"count"`
	Bytes int       `json:"bytes"`
}

// Census has the classes that take most space, and the sums of all.
type Census struct {
	Rows  []Row   `json:"rows"`
	Count int     `json:"count"`
	Bytes int     `json:"bytes"`
	At    float64 `json:"at"`
	Took  float64 `json:"took"`
}

// TakeCensus counts the reachable objects. The world must be stopped.
func TakeCensus() (Census, error) {
	start := time.Now()
	rows, err := heapwalk.Histogram(heapwalk.Any)
	c := Census{At: start.Sub(config.Start).Seconds(), Took: timeline.Milliseconds(time.Since(start))}
	for i, r := range rows {
		if c.Count, c.Bytes = c.Count+r.Count, c.Bytes+r.Bytes; i < mostRows {
			c.Rows = append(c.Rows, Row{NameOf(r.Class), r.Count, r.Bytes})
		}
	}
	return c, err
}

// Instances has some of a class's reachable objects.
type Instances struct {
	Count int     `json:"count"`
	First []Value `json:"first"`
}

// InstancesOf searches the heap for the objects of the class with an ID.
func (o *Objects) InstancesOf(class int) (found Instances, err error) {
	err = heapwalk.Objects(heapwalk.Any, func(r object.Ref) {
		if int(meta.NearTo(meta.ClassOf(r))) == class {
			if found.Count++; found.Count <= mostInstances {
				found.First = append(found.First, o.Reference(r))
			}
		}
	})
	return found, err
}

// Link is an object on a path, with what holds it in the one before.
type Link struct {
	Via string `json:"via"`
	Value
}

// Path leads from a root to an object. It has no links if no strong reference does.
type Path struct {
	Root  string `json:"root"` // the root's kind
	Links []Link `json:"links"`
}

// PathTo finds a shortest path to an object. Of a very long one it gives both ends.
func (o *Objects) PathTo(r object.Ref) (Path, error) {
	found, err := heapwalk.PathTo(r)
	if found == nil {
		return Path{}, err
	}
	p := Path{found.Root.Kind.String(), []Link{{holderOf(found.Root), o.Reference(found.Root.Object)}}}
	for i, skipped := 0, len(found.Steps)-mostLinks; i < len(found.Steps); i++ {
		via := "its class or constant"
		if s := found.Steps[i]; i == mostLinks/2 && skipped > 0 {
			via, i = fmt.Sprint(skipped+1, " references"), i+skipped
		} else if s.Field != nil {
			via = "." + readable(s.Field.Name)
		} else if s.Index >= 0 {
			via = fmt.Sprint("[", s.Index, "]")
		}
		p.Links = append(p.Links, Link{via, o.Reference(found.Steps[i].Object)})
	}
	return p, nil
}

func holderOf(r heapwalk.Root) string {
	switch {
	case r.Field != nil:
		return readable(r.Field.Class.String() + "." + r.Field.Name)
	case r.Method != nil:
		return ir.NameOf(r.Method) + " in thread " + ThreadName(r.Thread.Object)
	case r.Thread != nil:
		return "thread " + ThreadName(r.Thread.Object)
	default:
		return ""
	}
}
