package reader

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// readGlobals builds everything that is defined outside function bodies.
func (d *decoder) readGlobals() {
	for _, d.at = range d.extended {
		if !d.isNonSemantic(d.instruction(d.at)) {
			d.reject("it is outside any function")
		}
	}
	for _, d.at = range d.topLevel {
		in := d.instruction(d.at)
		if id := in.ResultID(); id != 0 && in.Op() != spv.OpCompositeConstructContinuedINTEL {
			d.build(&d.ids[id])
		} else if !isTopLevelStatement(in.Op()) {
			d.reject("it is outside any function")
		}
	}
	for i := range d.functions {
		d.build(&d.ids[d.functions[i].id])
	}
	for _, d.at = range d.topLevel {
		switch in := d.instruction(d.at); in.Op() {
		case spv.OpTypePointer:
			d.typeOf(in[3])
		case spv.OpVariable, spv.OpUntypedVariableKHR:
			d.readInitializer(in)
		}
	}
}

func isTopLevelStatement(op spv.Op) bool {
	switch op.Info().Class {
	case spv.ClassDebug, spv.ClassExtension, spv.ClassModeSetting, spv.ClassTypeDeclaration, spv.ClassConstantCreation:
		return true
	}
	return op == spv.OpNop
}

// build reads the instruction that defines a global id, unless that is done. Operands are built on demand, since
// forward pointers, and the order in which some producers write, put uses before definitions.
func (d *decoder) build(def *definition) {
	switch {
	case def.flags&isBuilt != 0:
		return
	case def.flags&isBuilding != 0:
		d.reject("%%%d is defined in terms of itself", d.instruction(def.offset).ResultID())
	case d.depth > fault.MaxNesting:
		d.raise(fault.Limit, "forward references nest more than %d deep", fault.MaxNesting)
	}
	user := d.at
	d.at, d.depth = def.offset, d.depth+1
	def.flags |= isBuilding
	d.readGlobal(def, d.instruction(def.offset))
	def.flags |= isBuilt
	d.at, d.depth = user, d.depth-1
}

func (d *decoder) readGlobal(def *definition, in spv.Instruction) {
	info := in.Op().Info()
	switch in.Op() {
	case spv.OpString, spv.OpExtInstImport, spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR, spv.OpDecorationGroup,
		spv.OpAsmTargetINTEL, spv.OpAsmINTEL: // read where they are used
	case spv.OpAliasDomainDeclINTEL, spv.OpAliasScopeDeclINTEL, spv.OpAliasScopeListDeclINTEL:
		d.readAliasDeclaration(in)
	case spv.OpFunction:
		d.declareFunction(&d.functions[def.index])
	case spv.OpVariable, spv.OpUntypedVariableKHR:
		d.declareVariable(def, in)
	default:
		if info.HasType {
			d.setConstant(def, d.readConstant(in))
		} else if strings.HasPrefix(info.Name, "OpType") {
			d.readType(in)
		} else {
			d.reject("it is outside any function")
		}
	}
}

// variableParts returns the type of what a variable holds, and the id of its initializer or 0.
func (d *decoder) variableParts(in spv.Instruction) (t *ir.Type, initializer uint32) {
	pointer, rest := d.typeInfo(in[1]), in[4:]
	if !pointer.ir.IsPointer() || pointer.ir.Space != d.space(spv.StorageClass(in[3])) {
		d.reject("its type is not a pointer into %s", spv.StorageClass(in[3]))
	}
	if t = d.pointee(pointer); in.Op() == spv.OpUntypedVariableKHR && len(rest) > 0 {
		t, rest = d.typeOf(rest[0]), rest[1:]
	}
	if t == nil || t.IsVoid() || t.Kind == ir.KindFunc {
		d.reject("a variable cannot hold %s", t)
	}
	if len(rest) > 0 {
		d.definition(rest[0])
		initializer = rest[0]
	}
	return t, initializer
}

func (d *decoder) declareVariable(def *definition, in spv.Instruction) {
	id := in[2]
	t, _ := d.variableParts(in)
	if c := d.decoration(id, spv.DecorationBuiltIn); c != nil {
		d.setConstant(def, d.builtinVariable(spv.BuiltIn(c[1]), t))
		return
	}
	g := d.module.AddGlobal("", t, d.typeOf(in[1]).Space)
	def.value, g.Constant = &g.Value, g.Type.Space == ir.SpaceConstant
	var others []decoration
	for c := range d.decorations(id) {
		switch c = d.literalTwin(c); c.kind() {
		case spv.DecorationAlignment:
			g.SetAlign(alignment(c[1]))
		case spv.DecorationConstant:
			g.Constant = true
		case spv.DecorationLinkageAttributes:
		default:
			others = append(others, c)
		}
	}
	d.attachDecorations(&g.Value, others)
	d.symbols = append(d.symbols, d.newSymbol(&g.Symbol, id))
}

func (d *decoder) readInitializer(in spv.Instruction) {
	g := d.ids[in[2]].value.Global()
	if g == nil {
		return // a built-in variable
	}
	t, initializer := d.variableParts(in)
	_, linkage, linked := d.linkage(in[2])
	imported := linked && linkage == spv.LinkageTypeImport
	switch {
	case initializer != 0:
		g.Init = d.typedValue(initializer, t)
		if d.ids[initializer].flags&isDeferred != 0 {
			d.refuse("LLVM has no constant for %%%d, the initializer of %%%d", initializer, in[2])
		}
		if imported {
			g.Linkage = ir.AvailableExternally
		}
	case imported:
	case g.Type.Space == ir.SpaceLocal || !hasNull(d.sized(t)):
		g.Init = ir.Undef(d.sized(t))
	default:
		g.Init = ir.Null(t)
	}
}
