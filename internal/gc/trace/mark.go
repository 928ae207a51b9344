package trace

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// markBatch is how many objects are fetched from memory together.
const markBatch = 256

// root is a slot outside the heap with the value that it had, so that a slot that is offered twice is still moved once.
type root struct {
	slot  *object.Ref
	value object.Ref
}

// Marking is the outcome of Mark. While it runs, an object's first bit is set when it is stacked, and the bits of its
// other words when it is scanned.
type Marking struct {
	marks      space.Bitmap
	bottom, sp raw.Address
	backlog    backlog
	host       Host
	references *References
	roots      []root
	domains    []bool
	newDomains []object.Domain // live, with roots that are yet to be visited
	batch      [markBatch]struct {
		ref    object.Ref
		header object.Header
	}
}

// Mark sets the bits of all words of the live objects in g.Marks. It processes references and clears dead weak roots.
func Mark(g *space.Generations, host Host, references *References) *Marking {
	m := &Marking{
		marks: g.Marks, bottom: g.Stack.Start, sp: g.Stack.Start,
		host: host, references: references, domains: make([]bool, max(host.Domains(), 1)),
	}
	m.domains[object.Permanent] = true
	m.keep(references.head)
	host.Roots(m.visitRoot)
	host.ActiveDomains(m.reachDomain)
	m.finish()
	references.process(m)
	m.visitRoot(&references.head)
	host.WeakRoots(func(slot *object.Ref) {
		*slot = m.survivor(*slot)
		m.visitRoot(slot)
	})
	g.Stack.Release()
	return m
}

// IsLive reports whether a domain was reached.
func (m *Marking) IsLive(d object.Domain) bool { return int(d) < len(m.domains) && m.domains[d] }

func (m *Marking) visitRoot(slot *object.Ref) {
	if *slot != object.Null {
		m.roots = append(m.roots, root{slot, m.keep(*slot)})
	}
}

func (m *Marking) reachDomain(d object.Domain) {
	if !m.domains[d] {
		m.domains[d] = true
		m.newDomains = append(m.newDomains, d)
	}
}

func (m *Marking) survivor(r object.Ref) object.Ref {
	if r != object.Null && m.marks.IsSet(r) {
		return r
	}
	return object.Null
}

func (m *Marking) keep(r object.Ref) object.Ref {
	if r != object.Null && m.marks.Claim(r) {
		*slotAt(m.sp) = r
		m.sp += object.RefSize
	}
	return r
}

func (m *Marking) keepAll(slots space.Range) {
	for slot := slots.Start; slot < slots.End; slot += object.RefSize {
		m.keep(*slotAt(slot))
	}
}

func (m *Marking) finish() {
	for {
		m.drain()
		switch last := len(m.newDomains) - 1; {
		case len(m.backlog) > 0:
			m.keepAll(m.backlog.next())
		case last >= 0:
			d := m.newDomains[last]
			m.newDomains = m.newDomains[:last]
			m.host.DomainRoots(d, m.visitRoot)
		default:
			return
		}
	}
}

// drain scans the stacked objects in batches. It loads a batch's headers first, so that the cache misses overlap.
func (m *Marking) drain() {
	batch := &m.batch
	for m.sp != m.bottom {
		n := min((m.sp-m.bottom)/object.RefSize, markBatch)
		m.sp -= n * object.RefSize
		for i := range n {
			r := *slotAt(m.sp + i*object.RefSize)
			batch[i].ref, batch[i].header = r, r.Header()
		}
		for i := range n {
			r, l := batch[i].ref, batch[i].header.Layout()
			if words := object.Ref(sizeOf(r.Address(), l) / object.Alignment); !m.marks.FillShort(r, words) {
				m.marks.Fill(r, words)
			}
			for _, run := range l.Refs {
				for slot, end := fields(r.Address(), run); slot < end; slot += object.RefSize {
					m.keep(*slotAt(slot))
				}
			}
			if l.Shape > object.PrimitiveArray || l.Domain != object.Permanent {
				m.scanOthers(r, l)
			}
		}
	}
}

// scanOthers reaches what an object keeps alive besides Layout.Refs.
func (m *Marking) scanOthers(r object.Ref, l *object.Layout) {
	m.reachDomain(l.Domain)
	m.keepAll(m.backlog.slice(tail(r.Address(), l)))
	switch {
	case l.Shape == object.Mirror:
		m.reachDomain(object.Domain(object.Get[uint32](r, object.MirrorDomainOffset)))
	case l.Shape == object.Loader:
		m.reachDomain(object.Domain(object.Get[uint32](r, object.LoaderDomainOffset)))
	case isReference(l):
		referent := r.Field(m.references.Fields.Referent)
		if referent != object.Null && !m.marks.IsSet(referent) && !m.references.discover(r, l.Shape) {
			m.keep(referent)
		}
	}
}
