package trace

import (
	"fmt"
	"runtime/debug"

	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Corruption is the value with which Verify panics. It is always a bug in the VM or in native code.
type Corruption struct {
	When, Where, What string
}

func (c *Corruption) Error() string {
	return fmt.Sprintf("the heap is corrupt %s: %s %s", c.When, c.Where, c.What)
}

// verifier sets the first bit of every object in Old and From that is not known to be dead, and of each object of Eden that it reaches.
type verifier struct {
	g               *space.Generations
	references      *References
	when            string
	old, from, eden space.Range
	unscanned       []object.Ref
	sound           *object.Layout // the last layout that was found to be one
}

// Verify checks all roots, all objects in Old and From, the objects of Eden that those lead to, the cards and the block
// offset table. It panics with a *Corruption; for a root it does so inside the host's visit, so the Go stack shows
// who offered it.
func Verify(g *space.Generations, host Host, references *References, when string) {
	v := &verifier{g: g, references: references, when: when, old: g.Old.Filled(), from: g.From.Filled(), eden: g.Eden.Filled()}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		for _, r := range g.Occupied() {
			g.Verified.Discard(r)
		}
	}()
	v.walk(v.old, "the old generation")
	v.walk(v.from, "the survivor space")

	pending := object.Ref(references.pending.Load())
	v.roots("the head of the pending list, root")(&pending)
	host.Roots(v.roots("strong root"))
	host.WeakRoots(v.roots("weak root"))
	eachDomain(host, func(d object.Domain) { host.DomainRoots(d, v.roots(fmt.Sprintf("domain %d, root", d))) })

	for _, r := range []space.Range{v.old, v.from} {
		for a := g.Verified.NextSet(r.Start, r.End); a < r.End; a = g.Verified.NextSet(a+object.Alignment, r.End) {
			v.scan(a)
		}
	}
	for len(v.unscanned) > 0 {
		last := len(v.unscanned) - 1
		r := v.unscanned[last]
		v.unscanned = v.unscanned[:last]
		v.scan(r.Address())
	}
}

func (v *verifier) fail(where, what string) { panic(&Corruption{v.when, where, what}) }

func (v *verifier) roots(kind string) func(*object.Ref) {
	index := 0
	return func(slot *object.Ref) {
		if fault := v.reach(*slot); fault != "" {
			v.fail(fmt.Sprintf("%s %d at %p", kind, index, slot), holds(*slot, fault))
		}
		index++
	}
}

func holds(r object.Ref, fault string) string {
	return fmt.Sprintf("holds %#x (address %#x), which %s", uint32(r), r.Address(), fault)
}

// walk checks the headers of a space whose holes are filled.
func (v *verifier) walk(filled space.Range, name string) {
	var previous raw.Address
	for a := filled.Start; a < filled.End; {
		if v.g.Unswept.Contains(a) && !v.g.Marks.IsSet(object.RefAt(a)) {
			a = v.g.Marks.NextSet(a, v.g.Unswept.End)
			continue
		}
		fault := v.checkObject(a, filled.End)
		if fault != "" {
			v.fail(fmt.Sprintf("the object at %#x in %s, after the one at %#x,", a, name, previous), fault)
		}
		if !v.g.Fillers.Has(headerAt(a).Layout()) {
			v.g.Verified.Claim(object.RefAt(a))
		}
		end := a + raw.Address(object.RefAt(a).Size())
		for card := raw.AlignUp(a, space.CardSize); card < min(end, v.old.End); card += space.CardSize {
			if covering := v.g.Offsets.Covering(card); covering != a {
				v.fail(fmt.Sprintf("the block offset of %#x", card), fmt.Sprintf("leads to %#x, not to %#x", covering, a))
			}
		}
		previous, a = a, end
	}
}

// checkObject says what is wrong with the header and size of an object that must end by limit, or returns "".
func (v *verifier) checkObject(a, limit raw.Address) string {
	h := headerAt(a)
	l := h.Layout()
	switch {
	case object.Ref(h) == space.Poison:
		return "is freed memory"
	case h&object.Forwarded != 0 || h>>32&object.ClassMask == 0 || l != v.sound && !isLayout(l):
		return fmt.Sprintf("has the bad header %#016x", uint64(h))
	}
	v.sound = l
	size := l.SizeOf(object.RefAt(a))
	if size < object.HeaderSize || size%object.Alignment != 0 || size > int(limit-a) || tail(a, l).End > a+raw.Address(size) {
		return fmt.Sprintf("has class %p and the bad size %d", l, size)
	}
	return ""
}

func isLayout(l *object.Layout) (ok bool) {
	defer func() { ok = recover() == nil && ok }() // a wild address faults
	for _, run := range l.Refs {
		if run.Offset < object.HeaderSize || uint32(run.Offset)+run.Count*object.RefSize > l.Size {
			return false
		}
	}
	return l.Shape <= object.PhantomReference && (l.IsArray() || l.Size >= object.HeaderSize)
}

// reach says what is wrong with a reference, or returns "".
func (v *verifier) reach(r object.Ref) string {
	switch a := r.Address(); {
	case r == object.Null:
	case r == space.Poison:
		return "was read from freed memory"
	case !v.g.Contains(a):
		return "is outside the heap"
	case v.g.Verified.IsSet(r):
	case v.old.Contains(a) || v.from.Contains(a):
		return "is inside an object, or a dead one"
	case !v.eden.Contains(a):
		return "is freed memory"
	default:
		if fault := v.checkObject(a, v.eden.End); fault != "" {
			return fault
		}
		v.g.Verified.Claim(r)
		v.unscanned = append(v.unscanned, r)
	}
	return ""
}

func (v *verifier) scan(a raw.Address) {
	l := headerAt(a).Layout()
	for _, run := range l.Refs {
		first, end := fields(a, run)
		v.scanSlots(a, first, end)
	}
	if isReference(l) {
		slot := v.references.referentSlot(a)
		v.scanSlots(a, slot, slot+object.RefSize)
	}
	slots := tail(a, l)
	v.scanSlots(a, slots.Start, slots.End)
}

func (v *verifier) scanSlots(a, first, end raw.Address) {
	for slot := first; slot < end; slot += object.RefSize {
		r := *slotAt(slot)
		fault := v.reach(r)
		if fault == "" && r >= v.g.FirstYoung() && v.old.Contains(slot) && !v.g.Cards.IsDirty(slot) {
			fault = "is young, but the slot's card is clean"
		}
		if fault != "" {
			v.fail(fmt.Sprintf("offset %d of the object at %#x (class %p)", slot-a, a, headerAt(a).Layout()), holds(r, fault))
		}
	}
}
