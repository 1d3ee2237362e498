package ocl

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// SpaceMap gives address spaces a consumer's numbers.
type SpaceMap struct {
	// Numbers are by SPIR's. A space that is not among them keeps its own.
	Numbers map[ir.Space]ir.Space
	// Program is the space of functions.
	Program ir.Space
}

func (s SpaceMap) of(space ir.Space) ir.Space {
	if number, mapped := s.Numbers[space]; mapped {
		return number
	}
	return space
}

// ExpandInSpaces is [Expand] for a consumer that numbers the address spaces otherwise. The names of builtins and
// intrinsics follow the new numbers, and those of the module's own symbols stay.
func ExpandInSpaces(ctx context.Context, m *ir.Module, options ExpandOptions, spaces SpaceMap) (err error) {
	defer fault.Recover(&err)
	own := map[*ir.Function]bool{}
	for _, f := range m.Functions {
		own[f] = f.Intrinsic == ""
	}
	fault.Check(Expand(ctx, m, options))
	fault.Check(m.RemapTypes(ctx, ir.NewTypeMap(m.Types, func(t *ir.Type, inner func(*ir.Type) *ir.Type) *ir.Type {
		if !t.IsPointer() {
			return nil
		}
		return m.Types.PointerTo(inner(t.Elem), spaces.of(t.Space))
	})))
	standIns := spaces.moveFunctions(m, own)
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
		if standIn := standIns[c]; standIn != nil {
			return standIn
		}
		return withoutIdleCast(c)
	}))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { f.Rewrite(spaces.adaptInstruction) }))
	spaces.describe(m)
	return nil
}

// moveFunctions renames the builtins and intrinsics, and puts every function in the program's space. It returns what
// stands for each old address.
func (s SpaceMap) moveFunctions(m *ir.Module, own map[*ir.Function]bool) map[*ir.Value]*ir.Value {
	standIns, byName := map[*ir.Value]*ir.Value{}, map[string]*ir.Function{}
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool {
		if !own[f] && f.IsDeclaration() {
			f.SetName(s.rename(f))
		}
		if first := byName[f.Name]; first != nil && f.Name != "" { // two overloads have become one
			standIns[&f.Value] = standIns[&first.Value]
			return true
		}
		data := f.Type
		byName[f.Name], f.Type = f, m.Types.Pointer(s.Program)
		standIns[&f.Value] = withoutIdleCast(ir.Expr(ir.OpAddrSpaceCast, data, &f.Value))
		return false
	})
	m.Renumber()
	return standIns
}

func (s SpaceMap) rename(f *ir.Function) string {
	if f.Intrinsic != "" {
		parts := strings.Split(f.Name[len(f.Intrinsic):], ".")
		for i, part := range parts {
			before, number, isPointer := strings.Cut(part, "p") // as in p4 and v2p4
			if space, err := strconv.ParseUint(number, 10, 24); isPointer && err == nil {
				parts[i] = before + "p" + strconv.Itoa(int(s.of(ir.Space(space))))
			}
		}
		return f.Intrinsic + strings.Join(parts, ".")
	}
	signature, isMangled := mangling.Demangle(f.Name)
	if !isMangled || signature.Mangle() != f.Name {
		return f.Name
	}
	for i, param := range signature.Params {
		if param.Pointer {
			signature.Params[i].Space = uint32(s.of(ir.Space(param.Space)))
		}
	}
	return signature.Mangle()
}

func withoutIdleCast(v *ir.Value) *ir.Value {
	if v.Op == ir.OpAddrSpaceCast && v.Args[0].Type == v.Type {
		return v.Args[0]
	}
	return v
}

// inProgramSpace returns a constant address of code as a pointer of type t.
func inProgramSpace(address *ir.Value, t *ir.Type) *ir.Value {
	for address.Op == ir.OpAddrSpaceCast {
		address = address.Args[0]
	}
	return withoutIdleCast(ir.Expr(ir.OpAddrSpaceCast, t, address))
}

func (s SpaceMap) adaptInstruction(b *ir.Builder, v *ir.Value) *ir.Value {
	code := b.Types.Pointer(s.Program)
	switch {
	case v.Op != ir.OpCall:
	case v.Args[0].Op == ir.OpInlineAsm:
		v.Args[0] = v.Args[0].Retyped(b.Types.Pointer(0), v.Args[0].Elem) // the only type that LLVM gives it
	case v.Args[0].IsConstant():
		v.Args[0] = inProgramSpace(v.Args[0], code)
	default:
		v.Args[0] = b.Cast(ir.OpAddrSpaceCast, v.Args[0], code)
	}
	return withoutIdleCast(v)
}

// describe updates what else states a number: the data layout, the kernels' metadata and the lists of constructors.
func (s SpaceMap) describe(m *ir.Module) {
	for _, each := range [...]struct {
		letter string
		space  ir.Space
	}{{"A", s.of(ir.SpacePrivate)}, {"P", s.Program}} {
		if each.space != 0 {
			m.DataLayout += "-" + each.letter + strconv.Itoa(int(each.space))
		}
	}
	for _, f := range m.Functions {
		if list := f.Attached(argSpace); list != nil {
			numbers := literalsOfNodes(argSpace, list.Elements())
			for i, space := range numbers {
				if space != 0 || f.Params[i].Type.IsPointer() {
					numbers[i] = uint32(s.of(ir.Space(space)))
				}
			}
			f.Attach(argSpace, numbersNode(m.Types, numbers...))
		}
	}
	for _, g := range m.Globals {
		if g.IsStructor() && g.Linkage == ir.Appending {
			retypeStructorList(m.Types, g, m.Types.Pointer(s.Program), inProgramSpace)
		}
	}
}
