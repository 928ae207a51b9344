package build

import (
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// parseAccessor splits a name such as getIntAcquire.
func parseAccessor(name string) (verb string, kind classfile.Kind, order string) {
	for _, verb := range [...]string{"getAndAdd", "getAndSet", "compareAndSet", "compareAndExchange", "get", "put"} {
		if rest, ok := strings.CutPrefix(name, verb); ok {
			for i, noun := range [...]string{"Reference", "Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double"} {
				if order, ok := strings.CutPrefix(rest, noun); ok {
					return verb, classfile.Kind("LZBCSIJFD"[i]), order
				}
			}
		}
	}
	return "", 0, ""
}

// unsafe expands the methods of jdk.internal.misc.Unsafe.
func (b *builder) unsafe(m *meta.Method, args []ir.Value) ir.Value {
	switch m.Name() {
	case "loadFence", "storeFence", "storeStoreFence":
		b.fence(ir.CompilerFence)
		return nothing
	case "fullFence":
		b.fence(ir.ProcessorFence)
		return nothing
	case "allocateInstance":
		if c := b.classAt(args[1]); c != nil && b.isInitialized(c) && c.Shape == object.Instance && !c.Flags.Has(classfile.Abstract|classfile.Interface) {
			return b.newInstance(c)
		}
		return 0
	}
	verb, kind, order := parseAccessor(m.Name())
	if verb == "" || !strings.HasPrefix(m.Descriptor(), "(Ljava/lang/Object;J") || b.failed(code.Intrinsic) {
		return 0
	}
	base, offset, values := args[1], args[2], args[3:]
	isPlain := order == "" || order == "Unaligned"
	switch {
	case verb == "get" && len(values) == 0:
		return b.unsafeLoad(base, offset, kind, !isPlain)
	case verb == "put" && len(values) == 1:
		if !isPlain {
			b.fence(ir.CompilerFence)
		}
		if value := b.narrow(kind, values[0]); b.fieldAt(base, offset, kind) != nil {
			b.storeField(base, b.fieldAt(base, offset, kind), value)
		} else {
			b.raw(ir.Node{Op: ir.StoreRaw, Kind: kind}, base, offset, value)
		}
		if order == "Volatile" {
			b.fence(ir.ProcessorFence)
		} else if !isPlain {
			b.fence(ir.CompilerFence)
		}
		return nothing
	case verb == "get" || verb == "put" || kind != classfile.Int && kind != classfile.Long && kind != classfile.Reference:
		return 0
	}
	n := ir.Node{Op: ir.CompareAndSwap, Type: ir.TypeOf(m.Result()), Kind: kind}
	switch verb {
	case "getAndAdd":
		n.Op = ir.FetchAndAdd
	case "getAndSet":
		n.Op = ir.Swap
	case "compareAndExchange":
		n.Aux = ir.GivesWitness
	}
	return b.raw(n, args[1:]...)
}

func (b *builder) unsafeLoad(base, offset ir.Value, kind classfile.Kind, ordered bool) ir.Value {
	if f := b.fieldAt(base, offset, kind); f != nil {
		return b.loadField(base, f, ordered)
	}
	v := b.raw(ir.Node{Op: ir.LoadRaw, Type: ir.TypeOf(kind), Kind: kind}, base, offset)
	if ordered {
		b.fence(ir.CompilerFence)
	}
	if kind == classfile.Boolean {
		return b.boolean(test{ir.Ne, v, b.Int(0)})
	}
	return v
}

// fieldAt returns the field that an access is known to be to, or nil.
func (b *builder) fieldAt(base, offset ir.Value, kind classfile.Kind) *meta.Field {
	at, isConst := b.ConstOf(offset)
	if !isConst || !b.At(base).Is(ir.NonNull) {
		return nil
	}
	find := func(c *meta.Class, static bool) *meta.Field {
		for i := range c.Fields {
			if f := &c.Fields[i]; int64(f.Offset) == at && f.IsStatic() == static && f.Kind() == kind && !f.Injected {
				return f
			}
		}
		return nil
	}
	if c := b.classAt(base); c != nil && at >= int64(lang.Classes.Class.Size) {
		return find(c, true)
	}
	for c := range b.At(base).Class.Get().Ancestry() {
		if f := find(c, false); f != nil {
			return f
		}
	}
	return nil
}

// raw emits an access by offset. It may touch anything, unless its base is null or an array. Outside the heap it may
// fault, and the interpreter then repeats it.
func (b *builder) raw(n ir.Node, args ...ir.Value) ir.Value {
	base := b.At(args[0])
	n.Alias = ir.AnyAlias
	if c := base.Class.Get(); c != nil && c.IsArray() {
		n.Alias = ir.ElementAlias(c.Element.Kind())
	} else if b.IsConst(args[0], 0) {
		n.Alias = ir.ElementAlias(classfile.Byte)
	}
	if !base.Is(ir.NonNull) {
		n.State = b.stateBefore()
	}
	return b.emit(n, args...)
}
