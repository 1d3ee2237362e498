package bitcode

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// initializer is a constant that a variable or an alias waits for.
type initializer struct {
	global *ir.Global
	id     uint64
}

func (r *moduleReader) readSymbols() (initializers []initializer) {
	oldNames := r.readOldNames()
	r.symbols.drain(func(code uint64, _ int, ops operands) {
		name := oldNames[r.root.valueCount()]
		if r.version >= 2 {
			offset, size := ops.next(), ops.next()
			if offset > uint64(len(r.strings)) || size > uint64(len(r.strings))-offset {
				damaged("a name lies outside the string table; the file may be cut short")
			}
			name = r.strings[offset : offset+size]
		}
		r.root.budget.spend(uint64(len(name)) / 8) // names may overlap
		switch code {
		case moduleFunction:
			r.root.values = append(r.root.values, &r.function(name, ops).Value)
		case moduleGlobal:
			g := r.global(name, ops)
			if r.root.values = append(r.root.values, &g.Value); ops[2] != 0 {
				initializers = append(initializers, initializer{g, ops[2] - 1})
			}
		case moduleAlias:
			g := r.alias(name, ops)
			r.root.values, initializers = append(r.root.values, &g.Value), append(initializers, initializer{g, ops[2]})
		default:
			unknown("module record", code)
		}
	})
	return initializers
}

// readOldNames returns the names of symbols by their numbers, as modules had them before there were string tables.
func (r *moduleReader) readOldNames() map[uint64]string {
	if r.version >= 2 {
		return nil
	}
	names := map[uint64]string{}
	r.eachRecordOf(blockNames, func(code uint64, ops operands) {
		id := ops.next()
		if code == nameFunction {
			ops.next() // where its body is
		}
		names[id] = ops.text()
	})
	return names
}

func (r *moduleReader) describe(s *ir.Symbol, linkage, section, visibility, unnamedAddr uint64) {
	s.Linkage, s.UnnamedAddr = entry(linkages[:], linkage, "linkage"), unnamedAddr == 1
	if visibility > uint64(ir.Protected) {
		panic(errNoEntry("visibility", visibility))
	} else if !s.Linkage.IsLocal() {
		s.Visibility = ir.Visibility(visibility)
	}
	if section != 0 {
		s.Section = entry(r.sections, section-1, "section")
	}
}

func (r *moduleReader) attributesAt(id uint64) *ir.Value {
	if id >= uint64(len(r.attributes)) {
		panic(errNoEntry("attribute list", id))
	}
	return &r.attributes[id]
}

// global reads [type, constant | explicit type | space, initializer, linkage, alignment, section, visibility,
// thread-local, unnamed_addr, externally initialized, DLL storage, comdat, attributes].
func (r *moduleReader) global(name string, ops operands) *ir.Global {
	if len(ops) < 6 {
		panic(errShortRecord())
	} else if ops.at(7) != 0 {
		unsupported("a thread-local variable")
	}
	t, space := r.typeAt(ops[0]), decodeSpace(ops[1]>>2)
	if ops[1]&2 == 0 {
		t, space = expectKind(t, (*ir.Type).IsPointer).Elem, t.Space
	}
	g := r.module.AddGlobal(name, expectKind(t, isData), space)
	g.Constant, g.ExternallyInitialized = ops[1]&1 != 0, ops.at(9) != 0
	r.describe(&g.Symbol, ops[3], ops[5], ops.at(6), ops.at(8))
	g.SetAlign(decodeAlign(ops[4]))
	g.SetAttributes(r.attributesAt(ops.at(12)).Attributes())
	return g
}

// alias reads [type, space, aliasee, linkage, visibility, DLL storage, thread-local, unnamed_addr].
func (r *moduleReader) alias(name string, ops operands) *ir.Global {
	if len(ops) < 4 {
		panic(errShortRecord())
	}
	g := r.module.AddGlobal(name, expectKind(r.typeAt(ops[0]), isPointee), decodeSpace(ops[1]))
	g.Alias = true
	r.describe(&g.Symbol, ops[3], 0, ops.at(4), ops.at(7))
	return g
}

// function reads [type, convention, is a declaration, linkage, attributes, alignment, section, visibility, collector,
// unnamed_addr, prologue, DLL storage, comdat, prefix, personality, dso_local, space]. The personality is left out, since
// the instructions that would use it are refused.
func (r *moduleReader) function(name string, ops operands) *ir.Function {
	switch {
	case len(ops) < 8:
		panic(errShortRecord())
	case ops.at(8) != 0:
		unsupported("a function with a garbage collector")
	case ops.at(10) != 0 || ops.at(13) != 0:
		unsupported("a function with prologue or prefix data")
	case ops[1] > callConventionMask:
		panic(errNoEntry("calling convention", ops[1]))
	}
	signature, attributes := r.typeAt(ops[0]), r.attributesAt(ops[4]).Attributes()
	if signature.IsPointer() {
		signature = signature.Elem
	}
	expectKind(signature, isFunc)
	if isUnsizedLifetime(name, signature) {
		signature = r.module.Types.Func(signature.Elem, []*ir.Type{r.module.Types.I64, signature.Fields[0]}, false)
		attributes = withSizeParam(attributes, ir.Attribute{Name: "immarg"})
	}
	r.root.budget.spend(uint64(len(signature.Fields)) * 10)
	f := r.module.AddFunction(name, signature)
	f.CallConv = ir.CallConv(ops[1])
	r.describe(&f.Symbol, ops[3], ops[6], ops[7], ops.at(9))
	f.SetAlign(decodeAlign(ops[5]))
	f.SetAttributes(attributes)
	space := r.programSpace
	if len(ops) > 16 {
		space = decodeSpace(ops[16])
	}
	f.Type = r.pointerTo(signature, space)
	if ops[2] == 0 {
		if f.Intrinsic != "" {
			damaged("the intrinsic %q has a body", name)
		}
		r.defined = append(r.defined, f)
	}
	return f
}

// isUnsizedLifetime reports whether a function is a lifetime marker as LLVM has them from version 22.
func isUnsizedLifetime(name string, signature *ir.Type) bool {
	return len(signature.Fields) == 1 && strings.HasPrefix(name, "llvm.lifetime.")
}

func withSizeParam(attributes *ir.Attributes, size ...ir.Attribute) *ir.Attributes {
	return &ir.Attributes{Func: attributes.OfFunc(), Params: []ir.AttributeSet{size, attributes.OfParam(0)}}
}

func (r *moduleReader) setInitializers(initializers []initializer) {
	for _, each := range initializers {
		t := each.global.Elem
		if each.global.Alias {
			t = each.global.Type
		}
		each.global.Init = expectConstant(r.root.valueOfType(each.id, t))
	}
}
