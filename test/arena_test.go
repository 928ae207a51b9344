package test

import (
	"reflect"
	"testing"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
)

// Go's collector does not look into arenas, so it would free whatever a map, func, interface or channel there holds.
func TestArenaTypesHoldNothingOfGo(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(path string, typ reflect.Type)
	visit = func(path string, typ reflect.Type) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		switch typ.Kind() {
		case reflect.Map, reflect.Func, reflect.Interface, reflect.Chan:
			t.Errorf("%s is a %s", path, typ)
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(path, typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				visit(path+"."+field.Name, field.Type)
			}
		default:
		}
	}
	for _, typ := range []reflect.Type{
		reflect.TypeFor[meta.Class](), reflect.TypeFor[meta.Pool](), reflect.TypeFor[meta.Method](), reflect.TypeFor[meta.Field](),
		reflect.TypeFor[meta.Body](), reflect.TypeFor[meta.Site](), reflect.TypeFor[code.Code](),
	} {
		visit(typ.String(), typ)
	}
}
