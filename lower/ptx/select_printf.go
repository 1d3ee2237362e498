package ptx

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
)

// maxPrinted is the most arguments that vprintf reads.
const maxPrinted = 32

func (s *selector) printf(v *ir.Value) *ir.Value {
	return s.Resize(expand.PrintWithoutCapitalF(s.Builder, expand.SplitPrintf(s.Builder, v), s.print), v.Type, true)
}

// print returns whether it failed.
func (s *selector) print(all []expand.Conversion) *ir.Value {
	failed, generic := s.Bool(false), s.Types.Pointer(ir.SpaceGeneric)
	for parts := range slices.Chunk(all, maxPrinted) {
		var (
			format strings.Builder
			args   []*ir.Value
		)
		for _, part := range parts {
			if format.WriteString(part.Format); part.IsString() {
				args = append(args, s.stringArgument(part.Arg, 4))
			} else if part.Arg != nil {
				args = append(args, part.Arg)
			}
		}
		buffer := ir.Null(generic)
		if len(args) > 0 {
			packed := s.Compose(s.Types.Struct(false, ir.TypesOf(args)...), args...)
			variable := s.Alloca(packed.Type).SetAlign(8)
			s.Store(packed, variable, 8)
			buffer = s.Cast(ir.OpAddrSpaceCast, variable, generic)
		}
		failed = s.Binary(ir.OpOr, failed, s.CompareInt(ir.IntSLT, s.Call(s.vprintf, s.text(format.String()), buffer), 0))
	}
	return failed
}

// stringArgument returns a generic pointer to a string. Literals are copied, since a module whose kernels take pointers
// to constant memory may make no generic ones.
func (s *selector) stringArgument(address *ir.Value, depth int) *ir.Value {
	if text, ok := expand.ConstantString(s.module.Layout, address); ok {
		return s.text(text)
	} else if address.Op == ir.OpSelect && depth > 0 {
		return s.Select(address.Args[0], s.stringArgument(address.Args[1], depth-1), s.stringArgument(address.Args[2], depth-1))
	}
	return s.Cast(ir.OpAddrSpaceCast, address, s.Types.Pointer(ir.SpaceGeneric))
}

// text returns a generic pointer to a string in global memory.
func (s *selector) text(text string) *ir.Value {
	data := append([]byte(text), 0)
	t, digest := s.Types.Array(s.Types.I8, uint64(len(data))), fnv.New128a() // a cryptographic one would slow every start
	digest.Write(data)
	g := s.module.DeclareGlobal(fmt.Sprintf("spirvbridge.text.%x", digest.Sum(nil)), t, ir.SpaceGlobal, func(g *ir.Global) {
		g.Linkage, g.Constant, g.Init = ir.Internal, true, ir.Data(t, data)
	})
	if g.Init == nil || string(g.Init.Data()) != string(data) {
		fault.Refuse("the name %s, which a printf format needs, is taken", g.Name)
	}
	return s.Cast(ir.OpAddrSpaceCast, &g.Value, s.Types.Pointer(ir.SpaceGeneric))
}
