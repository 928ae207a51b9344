package build

import (
	"cmp"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/asm"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/kernel"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/template"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

func (b *builder) invoke(site *meta.Site) {
	op, pool := b.in.Op, b.method.Pool
	var args []ir.Value
	first := len(b.slots) - int(site.Slots)
	for _, v := range b.slots[first:] {
		if v != 0 {
			args = append(args, v)
		}
	}
	b.slots = b.slots[:first]
	if op != bytecode.Invokestatic && op != bytecode.Invokedynamic {
		args[0] = b.nonNull(args[0])
	}
	if op == bytecode.Invokedynamic || op == bytecode.Invokevirtual && template.HasAppendix(pool, site.Index) {
		args = append(args, b.siteObject(code.SiteAppendix, handle.Handle(site.Extra)))
	}
	b.note(b.siteFact(code.Fact{What: code.SiteCall, Target: site.Target, Value: uint32(site.Holder)}))
	m := meta.Near[meta.Method](site.Target).Get()
	if site.State == meta.Plain {
		b.rejoin(b.call(m, args))
	} else {
		b.rejoin(b.dispatch(m, site.Holder.Get(), args, b.profile.Counters(b.in.BCI, code.CountReceivers)))
	}
}

// rejoin continues after a call with each way in which it returns. If some results are constants and the next
// instruction tests or returns them, it does that on each path before they meet.
func (b *builder) rejoin(exits []edge) {
	call, slots, count, total := b.in, slices.Clone(b.slots), b.count, 0.0
	next := bytecode.Op(b.code[call.Next])
	splits := len(exits) > 1 && (next == bytecode.Ifeq || next == bytecode.Ifne || next == bytecode.Ireturn && b.parent != nil) && b.shape.Mark[call.Next] == 0 &&
		slices.ContainsFunc(exits, func(e edge) bool { return len(e.slots) == 1 && b.At(e.slots[0]).Op == ir.Const })
	for _, e := range exits {
		total += e.block.Freq
	}
	var edges []edge
	for _, e := range exits {
		b.resume(edge{e.block, slots, count * e.block.Freq / max(total, 1e-30)})
		if result := classfile.ReturnType(b.method.Pool.Descriptor(uint16(call.Index))); result != "V" {
			b.push(e.slots[0])
		}
		if splits {
			b.instruction(call.Next)
		}
		if len(exits) == 1 {
			return
		}
		if b.block != nil {
			edges = append(edges, b.here())
		}
	}
	b.merge(edges, b.in.Next)
}

func (b *builder) exit(result ir.Value) []edge {
	return []edge{{block: b.block, slots: []ir.Value{result}}}
}

// emitCall makes a real call, with a path for its exceptions if any have been caught before.
func (b *builder) emitCall(info ir.CallInfo, result ir.Node, args []ir.Value) ir.Value {
	b.Calls = append(b.Calls, info)
	result.Op, result.Aux, result.State = ir.Call, int64(len(b.Calls)-1), b.stateAt(b.in.BCI)
	v := b.emit(result, args...)
	if s := b.catcher(); s != nil {
		if b.Catches = true; s.history[s.in.BCI]&code.Exception != 0 {
			from, probability := b.block, 0.01
			if info.Throws {
				probability = 1 - rarely
			}
			b.end(ir.Node{Op: ir.Try})
			normal := b.successor(from, 1-probability)
			b.block = b.successor(from, probability)
			b.throw(b.emit(ir.Node{Op: ir.Caught, Type: ir.Ref, Flags: ir.NonNull}))
			b.block = normal
		}
	}
	return v
}

func (b *builder) realCall(info ir.CallInfo, args []ir.Value) []edge {
	result := b.typed(ir.Call, b.method.Class, classfile.ReturnType(b.method.Pool.Descriptor(uint16(b.in.Index))))
	switch m := info.Method; b.pin(m.Class).Name {
	case "java/lang/Math", "java/lang/StrictMath":
		if m.IsNative() || kernel.Has(m) {
			info.Keeps = ir.AllAliases
		}
	case "java/lang/System":
		if m.Name() == "arraycopy" {
			info.Keeps = ^ir.ArrayAliases
		}
	}
	return b.exit(b.emitCall(info, result, args))
}

// call handles a call of exactly one method, whose receiver is checked, and returns the ways in which it returns.
func (b *builder) call(m *meta.Method, args []ir.Value) []edge {
	if m = m.Current(); m.Is(meta.Polymorphic) {
		if exits, ok := b.throughHandle(m, args); ok {
			return exits
		}
	} else if v, ok := b.intrinsic(m, args); ok {
		b.depend(code.NotRedefined, m)
		return b.exit(v)
	} else if a := b.inlinable(m, args); a != nil {
		return b.inline(a, args)
	}
	return b.realCall(ir.CallInfo{Method: m}, args)
}

// TargetOf returns the method that a method handle starts with, or that a MemberName stands for. It may be nil.
func TargetOf(r object.Ref, isHandle bool) *meta.Method {
	path := []*lang.Field{&lang.HandleForm, &lang.FormEntry, &lang.MemberMethod}
	if !isHandle {
		path = path[2:]
	}
	for _, f := range path {
		if r = f.Get(r); r == object.Null {
			return nil
		}
	}
	return meta.Near[meta.Method](lang.MethodTarget.Int(r)).Get()
}

// throughHandle handles invokeBasic on a known method handle, and a linkTo method with a known member.
func (b *builder) throughHandle(m *meta.Method, args []ir.Value) ([]edge, bool) {
	var known *constant
	name, what := m.Name(), code.HasMember
	switch name {
	case "invokeBasic":
		known, what = b.constantOf(args[0]), code.HasEntry
	case "linkToStatic", "linkToSpecial", "linkToVirtual", "linkToInterface":
		known, args = b.constantOf(args[len(args)-1]), args[:len(args)-1]
	}
	if known == nil {
		return nil, false
	}
	target := TargetOf(known.handle.Ref(), what == code.HasEntry)
	if target == nil {
		return nil, false
	}
	b.note(code.Fact{What: what, Subject: known.number, Target: near(target)})
	b.pin(target.Class)
	if !target.IsStatic() {
		args[0] = b.nonNull(args[0])
	}
	if (name == "linkToVirtual" || name == "linkToInterface") && target.Index != meta.NoIndex {
		return b.dispatch(target, target.Class, args, nil), true
	}
	return b.call(target, args), true
}

// receiver is a class that a call has seen, with its share of the calls.
type receiver struct {
	class  *meta.Class
	target *meta.Method
	share  float64
}

// selected returns the method that a receiver of a class runs, or nil if the call would fail.
func selected(c *meta.Class, m *meta.Method, iface *meta.Class) *meta.Method {
	if !c.IsSubtypeOf(m.Class) || m.Class.IsInterface() && !c.IsSubtypeOf(iface) {
		return nil
	}
	target, _ := link.Select(c, m)
	return target
}

// dispatch handles a virtual or interface call.
func (b *builder) dispatch(m *meta.Method, iface *meta.Class, args []ir.Value, counters []uint32) []edge {
	n := b.At(args[0])
	known := n.Class.Get()
	if n.Is(ir.Exact) {
		if target := selected(known, m, iface); target != nil {
			return b.call(target, args)
		}
	}
	generic := ir.CallInfo{Mode: ir.Dispatched, Method: m, Offset: uint32(asm.ClassVtable) + 4*uint32(m.Index)}
	if m.Class.IsInterface() {
		generic.Mode, generic.Interface, generic.Offset = ir.Interfaced, b.pin(iface), uint32(4*link.ItableIndex(iface, m))
	} else {
		target := m
		if known != nil && known.IsSubtypeOf(m.Class) {
			target = known.Vtable()[m.Index].Get()
		}
		if target = target.Current(); !target.Overridden.Load() && !target.Flags.Has(classfile.Abstract) {
			b.depend(code.NotOverridden, target)
			return b.call(target, args)
		}
	}

	receivers, complete := b.receivers(m, iface, args[0], counters)
	complete = complete && !b.failed(code.Receiver)
	if len(receivers) > 1 || !complete { // What one path learns doesn't hold where they meet.
		slots := slices.Clone(b.slots)
		defer func() { copy(b.slots, slots) }()
	}
	var exits []edge
	left := 1.0
	for i, r := range receivers {
		t := test{ir.Eq, b.classOf(args[0]), b.ClassConst(r.class)}
		if complete && i == len(receivers)-1 {
			return append(exits, b.call(r.target, append([]ir.Value{b.guard(t, code.Receiver, b.stateBefore())}, args[1:]...))...)
		}
		other := b.fork(t, min(r.share/left, 1-rarely))
		exits = append(exits, b.call(r.target, append([]ir.Value{b.assume(t)}, args[1:]...))...)
		b.switchTo(other)
		left = max(left-r.share, rarely)
	}
	return append(exits, b.realCall(generic, args)...)
}

// receivers returns the classes that are worth testing for, and whether no other has been seen.
func (b *builder) receivers(m *meta.Method, iface *meta.Class, value ir.Value, counters []uint32) (rows []receiver, complete bool) {
	// What this compilation has stored knows more than a profile, which all of a method's callers share.
	if hint := b.At(b.likely(value)); hint.Is(ir.Exact) {
		if target := selected(hint.Class.Get(), m, iface); target != nil {
			return []receiver{{hint.Class.Get(), target, 1 - rarely}}, true
		}
	}
	if counters == nil {
		return nil, false
	}
	total := float64(counters[2*code.ReceiverRows])
	complete = total == 0
	for row := range code.ReceiverRows {
		c, count := meta.Near[meta.Class](counters[2*row]).Get(), float64(counters[2*row+1])
		if known := b.At(value).Class.Get(); c == nil || !c.IsLive() || known != nil && !c.IsSubtypeOf(known) {
			continue
		}
		if target := selected(c, m, iface); target != nil {
			rows = append(rows, receiver{c, target, count + 1})
			total += count + 1
		}
	}
	slices.SortStableFunc(rows, func(x, y receiver) int { return cmp.Compare(y.share, x.share) })
	const leastShare, leastShareOfMany = 0.03, 0.3
	for i := range rows {
		rows[i].share /= total
		if rows[i].share < leastShare && i > 1 || !complete && rows[i].share < leastShareOfMany {
			return rows[:i], false
		}
		b.pin(rows[i].class)
	}
	return rows, complete
}
