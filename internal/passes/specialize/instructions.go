package specialize

import (
	"context"
	"maps"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// AsInstructions fixes the constants that have a value in bits, and makes the others instructions, which is how LLVM IR
// can keep them open. One that some place needs as a true constant takes its default in every place.
func AsInstructions(ctx context.Context, m *ir.Module, bits map[uint32]uint64) (err error) {
	defer fault.Recover(&err)
	fixed := neededAsConstants(m)
	maps.Copy(fixed, bits)
	stream := m.Stream()
	Substitute(stream, Values{Bits: fixed})
	_, err = stream.Read(ctx)
	if err != nil {
		return err
	}
	m.SpecConstants = nil
	return m.ForEachBody(ctx, func(_ int, f *ir.Function) { computeOpenConstants(f) })
}

func isOpen(v *ir.Value) bool {
	op := v.Builtin().Op
	return v.IsConstant() && (op == spv.OpSpecConstant || op == spv.OpSpecConstantComposite)
}

// neededAsConstants returns the defaults of those that are in a type, a mode, an initializer or a constant expression.
func neededAsConstants(m *ir.Module) map[uint32]uint64 {
	type visit struct {
		constant *ir.Value
		isNeeded bool
	}
	defaults, seen := map[uint32]uint64{}, map[visit]bool{}
	var search func(c *ir.Value, isNeeded bool)
	search = func(c *ir.Value, isNeeded bool) {
		if c == nil || !c.IsConstant() || len(c.Args) == 0 || seen[visit{c, isNeeded}] {
			return
		}
		seen[visit{c, isNeeded}] = true
		if id, initial := c.AsSpecConstant(); initial != nil && isNeeded {
			defaults[id] = initial.Imm
		}
		for _, arg := range c.Args {
			search(arg, isNeeded || !isOpen(c))
		}
	}
	for _, each := range m.SpecConstants {
		search(each.Value, each.Shapes != "")
	}
	for _, g := range m.Globals {
		search(g.Init, true)
	}
	for _, f := range m.Functions {
		if f.Kernel != nil {
			for _, mode := range f.Kernel.Modes {
				for _, operand := range mode.Open {
					search(operand, true)
				}
			}
		}
		for v := range f.Instructions() {
			for _, arg := range v.Args {
				search(arg, false)
			}
		}
	}
	return defaults
}

// computeOpenConstants puts an instruction for each at the start of f.
func computeOpenConstants(f *ir.Function) {
	var prologue []*ir.Value
	computed, defaults := map[*ir.Value]*ir.Value{}, Values{Defaults: true}.Constants()
	var compute func(c *ir.Value) *ir.Value
	compute = func(c *ir.Value) *ir.Value {
		if !isOpen(c) {
			return c
		}
		if computed[c] == nil {
			v := f.Copy(c)
			for i, arg := range c.Args {
				v.Args[i] = compute(arg)
			}
			computed[c], prologue = v, append(prologue, v)
		}
		return computed[c]
	}
	for v := range f.Instructions() {
		for i, arg := range v.Args {
			if v.Op.IsDebug() && isOpen(arg) {
				v.Args[i] = defaults.Of(arg)
			} else {
				v.Args[i] = compute(arg)
			}
		}
	}
	f.Blocks[0].Instrs = append(prologue, f.Blocks[0].Instrs...)
}
