// Package irtest makes random modules in source form for property tests. They are valid, in that [ir.Module.Check] and
// LLVM's verifier accept them, but compute nothing of use. They hold only what LLVM 14 and all later ones can say, so
// an encoding should give back exactly what it was given.
package irtest

import (
	"math/big"
	"math/rand/v2"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Options picks the kind of module.
type Options struct {
	// LLVMVersion is 14 for typed pointers, 15 for opaque ones, and anything else for target types too.
	LLVMVersion int
	// Debug adds debug information.
	Debug bool
	// Functions is how many functions have a body; 0 stands for a few.
	Functions int
}

// Module returns the module that a seed stands for.
func Module(seed uint64, options Options) *ir.Module {
	m := ir.NewModule()
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), module: m, types: m.Types, options: options}
	m.TypedPointers, m.SourceName = options.LLVMVersion == 14, g.text()+".cl"
	m.TargetSPIR(pick[uint32](g, 32, 64))
	g.addStructs()
	if options.Debug {
		g.debug = newDebugInfo(g)
	}
	for range g.upTo(5) {
		g.addGlobal()
	}
	for range 1 + g.upTo(3) {
		g.addFunction(false)
	}
	count := options.Functions
	if count == 0 {
		count = 1 + g.upTo(3)
	}
	for range count {
		g.addBody(g.addFunction(true))
	}
	m.SetNamed("some.notes", g.tuple(2), g.tuple(2))
	return m
}

type generator struct {
	random  *rand.Rand
	module  *ir.Module
	types   *ir.Types
	options Options
	structs []*ir.Type
	debug   *debugInfo
	names   int
}

func (g *generator) upTo(most int) int { return g.random.IntN(most + 1) }
func (g *generator) oneIn(n int) bool  { return g.random.IntN(n) == 0 }
func (g *generator) align() uint64     { return 1 << g.upTo(6) }

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) text() string {
	return pick(g, "x", "value", "a.b_c", "0", "two words", `"quoted" \ slash`, "line\nbreak", "héllo", "\xff\x01", "-$")
}

// name returns a name that nothing else has.
func (g *generator) name() string {
	g.names++
	return g.text() + "_" + strconv.Itoa(g.names)
}

func (g *generator) pointerTo(t *ir.Type, space ir.Space) *ir.Type {
	if !g.module.TypedPointers {
		t = nil
	}
	return g.types.PointerTo(t, space)
}

func (g *generator) space() ir.Space { return ir.Space(g.upTo(4)) }

func (g *generator) addStructs() {
	for range 1 + g.upTo(2) {
		t := g.types.NewStruct("struct." + g.name())
		fields := []*ir.Type{g.dataType(1), g.dataType(1)}
		if g.oneIn(2) {
			fields = append(fields, g.pointerTo(t, g.space()), g.pointerTo(g.types.NewStruct(g.name()), g.space()))
		}
		g.structs = append(g.structs, t.SetBody(g.oneIn(4), fields...))
	}
}

func (g *generator) intType() *ir.Type {
	return g.types.Int(pick[uint32](g, 1, 8, 16, 32, 32, 32, 64, 64, 5, 33, 128, 100))
}

func (g *generator) floatType() *ir.Type {
	return pick(g, g.types.Float, g.types.Float, g.types.Double, g.types.Half, g.types.BFloat())
}

func (g *generator) vectorOf(scalar *ir.Type) *ir.Type {
	return g.types.Vector(scalar, pick(g, 1, 2, 3, 4, 16))
}

func (g *generator) maybeVector(scalar *ir.Type) *ir.Type {
	if g.oneIn(3) {
		return g.vectorOf(scalar)
	}
	return scalar
}

func (g *generator) numberType() *ir.Type { return pick(g, g.intType(), g.floatType()) }

func (g *generator) dataType(depth int) *ir.Type {
	switch choice := g.upTo(7); {
	case depth == 0 || choice < 4:
		return g.maybeVector(g.numberType())
	case choice == 4:
		return g.pointerTo(g.dataType(depth-1), g.space())
	}
	return g.aggregateType(depth)
}

func (g *generator) aggregateType(depth int) *ir.Type {
	switch choice := g.upTo(2); {
	case choice == 0 && len(g.structs) > 0:
		return pick(g, g.structs...)
	case choice == 1:
		return g.types.Struct(g.oneIn(3), g.dataType(depth-1), g.dataType(depth-1))
	}
	return g.types.Array(g.dataType(depth-1), uint64(1+g.upTo(3)))
}

func (g *generator) bits() uint64 {
	return pick(g, 1, 2, 7, 1<<31, 1<<63, ^uint64(0), g.random.Uint64(), g.random.Uint64()>>40)
}

// number returns a constant that is not zero, so that LLVM keeps an aggregate of them as it is.
func (g *generator) number(t *ir.Type) *ir.Value {
	switch {
	case t.IsFloat():
		return ir.Float(t, pick(g, 1, -0.5, 0.1, 1e30, -1e-3, 65504))
	case t.Bits > 64:
		return ir.BigInt(t, new(big.Int).Lsh(new(big.Int).SetUint64(g.bits()|1), uint(g.upTo(64))))
	}
	if v := ir.FromBits(t, g.bits()); !v.IsZero() {
		return v
	}
	return ir.Int(t, -1)
}

func (g *generator) constant(t *ir.Type) *ir.Value {
	switch choice := g.upTo(9); {
	case choice == 0:
		return pick(g, ir.Undef(t), ir.Poison(t))
	case t.Kind == ir.KindTarget:
		return ir.Poison(t)
	case choice == 1:
		return ir.Null(t)
	case t.IsInt() || t.IsFloat():
		return g.number(t)
	case t.IsPointer():
		return g.address(t)
	}
	return g.composite(t)
}

func (g *generator) composite(t *ir.Type) *ir.Value {
	if t.Kind != ir.KindStruct && t.Elem.Bits%8 == 0 && t.Elem.Bits <= 64 && t.Elem.Bits > 0 && g.oneIn(2) {
		var data []byte
		for range t.Len {
			number := g.number(t.Elem).Imm
			for shift := uint32(0); shift < t.Elem.Bits; shift += 8 {
				data = append(data, byte(number>>shift))
			}
		}
		return ir.Data(t, data)
	}
	members := make([]*ir.Value, t.Count())
	for i := range members {
		members[i] = g.constant(t.Member(uint64(i)))
	}
	return ir.Aggregate(t, members...)
}

// address returns a constant pointer, which may be an expression over a variable.
func (g *generator) address(t *ir.Type) *ir.Value {
	if len(g.module.Globals) == 0 || g.oneIn(4) {
		return ir.Expr(ir.OpIntToPtr, t, g.number(g.module.SizeType()))
	}
	v := &pick(g, g.module.Globals...).Value
	if elem := v.Elem; elem.IsAggregate() && g.oneIn(2) {
		last := elem.Count() - 1
		v = ir.Expr(ir.OpGEP, g.pointerTo(elem.Member(last), v.Type.Space), v, ir.Int(g.types.I64, 1), ir.FromBits(g.types.I32, last))
		v.With(pick(g, 0, ir.FlagInBounds)).Elem = elem
	}
	if v.Type.Space != t.Space {
		return ir.Expr(ir.OpAddrSpaceCast, t, v)
	} else if v.Type != t {
		return ir.Expr(ir.OpBitcast, t, v)
	}
	return v
}

func (g *generator) describe(s *ir.Symbol, defined bool) {
	if defined {
		s.Linkage = pick(g, ir.External, ir.Internal, ir.Private, ir.LinkOnceODR, ir.WeakAny)
	}
	if !s.Linkage.IsLocal() {
		s.Visibility = pick(g, ir.Visible, ir.Visible, ir.Hidden, ir.Protected)
	}
	s.UnnamedAddr = g.oneIn(4)
	if g.oneIn(5) {
		s.Section = g.text()
	}
	if g.oneIn(2) {
		s.SetAlign(g.align())
	}
	if g.oneIn(4) {
		s.Attach("some.note", g.tuple(2))
	}
}

func (g *generator) addGlobal() {
	t := g.dataType(2)
	var init *ir.Value
	if !g.oneIn(4) {
		init = g.constant(t)
	}
	global := g.module.AddGlobal(g.name(), t, g.space())
	global.Init, global.Constant, global.ExternallyInitialized = init, g.oneIn(2), g.oneIn(8)
	g.describe(&global.Symbol, init != nil)
	if g.debug != nil && g.oneIn(2) {
		g.debug.describeGlobal(global)
	}
}

func (g *generator) paramType() *ir.Type {
	if version := g.options.LLVMVersion; version != 14 && version != 15 && g.oneIn(6) {
		return pick(g, g.types.Handle(ir.EventType), g.types.Image(ir.Image{Dim: 1, Arrayed: true}))
	}
	return g.dataType(2)
}

func (g *generator) addFunction(defined bool) *ir.Function {
	params := make([]*ir.Type, g.upTo(4))
	for i := range params {
		params[i] = g.paramType()
	}
	result, variadic := pick(g, g.types.Void, g.dataType(1)), !defined && g.oneIn(4)
	f := g.module.AddFunction(g.name(), g.types.Func(result, params, variadic))
	if !variadic {
		f.CallConv = pick(g, ir.CallC, ir.CallFast, ir.CallSPIRFunc, ir.CallSPIRFunc)
	}
	g.describe(&f.Symbol, defined)
	f.SetAttributes(g.attributes(f.Elem))
	return f
}

// attributes returns some that suit a signature, in the order in which LLVM keeps them.
func (g *generator) attributes(signature *ir.Type) *ir.Attributes {
	some := func(choices ...ir.Attribute) (set ir.AttributeSet) {
		for _, a := range choices {
			if g.oneIn(3) {
				set = append(set, a)
			}
		}
		return set
	}
	ofValue := func(t *ir.Type) ir.AttributeSet {
		switch {
		case t.IsInt():
			return some(ir.Attribute{Name: "noundef"}, ir.Attribute{Name: pick(g, "signext", "zeroext")})
		case t.IsPointer():
			return some(ir.Attribute{Name: "noalias"}, ir.Attribute{Name: "align", Int: g.align()},
				ir.Attribute{Name: "dereferenceable", Int: 1 + g.bits()>>8})
		}
		return nil
	}
	attributes := &ir.Attributes{Result: ofValue(signature.Elem), Func: some(ir.Attribute{Name: "convergent"},
		ir.Attribute{Name: "nounwind"}, ir.Attribute{Name: "readonly"}, ir.Attribute{Name: "key", Quoted: true, Text: g.text()},
		ir.Attribute{Name: "lone key", Quoted: true})}
	for _, t := range signature.Fields {
		set := ofValue(t)
		if t.IsPointer() && set == nil && g.oneIn(2) {
			if set = (ir.AttributeSet{{Name: "byval", Type: t.Elem}}); t.Elem == nil {
				set[0].Type = pick(g, g.structs...)
			}
		}
		attributes.Params = append(attributes.Params, set)
	}
	return attributes
}

func (g *generator) tuple(depth int) *ir.Metadata {
	n := ir.NewTuple()
	if n.Distinct = g.oneIn(4); n.Distinct && g.oneIn(2) {
		n.Append(n)
	}
	for range g.upTo(3) {
		op := pick(g, nil, ir.NewString(g.text()+pick(g, "", "\x00")), ir.NewConstant(g.constant(g.dataType(1))))
		if depth > 0 && g.oneIn(3) {
			op = g.tuple(depth - 1)
		}
		n.Append(op)
	}
	return n
}
