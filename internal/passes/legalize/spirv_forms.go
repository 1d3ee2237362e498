package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// coreForms rewrites what the allowed version lacks, and what an extension's types would make invalid: an extension adds
// a type, but most instructions of the core still do not take it.
type coreForms struct {
	Options
	to *target.SPIRV
}

type form func(b *ir.Builder, v *ir.Value) *ir.Value

func (c coreForms) run(ctx context.Context, m *ir.Module) {
	usm := c.to.Allows("SPV_INTEL_usm_storage_classes")
	if c.to.MaxVersion >= spv.Version15 && !c.PointerVectors && !c.LongVectors && !usm {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		for c.rewrite(f, usm) { // a lane of one form may need another
		}
	}))
}

func (c coreForms) rewrite(f *ir.Function, usm bool) (changed bool) {
	var chosen []*ir.Value
	for v := range f.Instructions() {
		if c.formOf(v, usm) != nil {
			chosen = append(chosen, v)
		}
	}
	limit := maxGrowth + 64*f.ValueCount()
	f.RewriteOnly(chosen, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if f.ValueCount() > limit {
			exceedGrowth()
		}
		return c.formOf(v, usm)(b, v)
	})
	return chosen != nil
}

func (c coreForms) formOf(v *ir.Value, usm bool) form {
	switch {
	case v.Op == ir.OpBuiltin:
		return c.formOfBuiltin(v, usm)
	case (v.Op == ir.OpGEP || v.Op == ir.OpAddrSpaceCast) && v.Type.IsVector():
		return laneByLane
	case v.Op == ir.OpExtractElement && v.Type.IsPointer() && v.Args[1].Op != ir.OpConstInt:
		return chooseLane
	case v.Op == ir.OpAddrSpaceCast && usm && isUSM(v) && v.Args[0].Type.Space != ir.SpaceGlobal,
		v.Op == ir.OpAddrSpaceCast && usm && isUSM(v.Args[0]) && v.Type.Space != ir.SpaceGlobal:
		return throughGlobal
	}
	return nil
}

func (c coreForms) formOfBuiltin(v *ir.Value, usm bool) form {
	switch op := v.Builtin().Op; {
	case op == spv.OpGroupNonUniformBroadcast && c.to.MaxVersion < spv.Version15 && !v.Args[2].IsConstant():
		return shuffleForBroadcast
	case op == spv.OpExtInst && (isLongVector(v) || slices.ContainsFunc(v.Args, isLongVector)):
		return splitStd
	case usm && v.Operation().Pointee != ir.PointsToMatrix && slices.ContainsFunc(v.Args, isUSM):
		return throughGlobal
	}
	return nil
}

func isUSM(v *ir.Value) bool {
	return v.Type.IsPointer() && (v.Type.Space == ir.SpaceDevice || v.Type.Space == ir.SpaceHost)
}

func isLongVector(v *ir.Value) bool {
	return v.Type.IsVector() && v.Type.Len > 4 && v.Type.Len != 8 && v.Type.Len != 16
}

// throughGlobal casts a cast's operand, or a builtin's USM pointers, to global ones.
func throughGlobal(b *ir.Builder, v *ir.Value) *ir.Value {
	for i, arg := range v.Args {
		if v.Op == ir.OpAddrSpaceCast || isUSM(arg) {
			v.Args[i] = b.Emit(ir.OpAddrSpaceCast, b.Types.Pointer(ir.SpaceGlobal), arg)
		}
	}
	return v
}

// laneByLane repeats an operation for each lane. A scalar serves every lane, but a builtin's pointer is to the lanes of a result.
func laneByLane(b *ir.Builder, v *ir.Value) *ir.Value {
	lanes := make([]*ir.Value, v.Type.Lanes())
	for lane := range lanes {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = b.Lane(arg, lane)
			if v.Op == ir.OpBuiltin && arg.Type.IsPointer() {
				args[i] = b.GEP(v.Elem.Scalar(), arg, b.I32(int64(lane)))
			}
		}
		lanes[lane] = b.Like(v, v.Type.Scalar(), args...)
		if v.Op == ir.OpBuiltin && v.Elem != nil {
			lanes[lane].Elem = v.Elem.Scalar()
		}
	}
	if !v.Type.IsVector() {
		return lanes[0]
	}
	return b.Compose(v.Type, lanes...)
}

// chooseLane picks a pointer by a variable index, which OpVectorExtractDynamic cannot.
func chooseLane(b *ir.Builder, v *ir.Value) *ir.Value {
	found, index := b.Lane(v.Args[0], 0), b.Resize(v.Args[1], b.Types.I32, false)
	for lane := 1; lane < v.Args[0].Type.Lanes(); lane++ {
		found = b.Select(b.CompareInt(ir.IntEQ, index, int64(lane)), b.Lane(v.Args[0], lane), found)
	}
	return found
}

// splitStd spares OpenCL.std the lengths of vectors that it lacks.
func splitStd(b *ir.Builder, v *ir.Value) *ir.Value {
	switch {
	case v.Builtin().IsStd(spv.OpenCLStdSelect): // which on vectors looks at the sign, unlike on scalars
		return b.Select(b.IsNegative(v.Args[2]), v.Args[1], v.Args[0])
	case !v.Operation().Has(ir.Lanewise):
		fault.Refuse("%s takes only vectors of 2, 3, 4, 8 or 16 lanes", v.Builtin())
	}
	return laneByLane(b, v)
}

// shuffleForBroadcast stands in below SPIR-V 1.5, where a broadcast's id must be a constant. OpenCL shuffles only scalars.
func shuffleForBroadcast(b *ir.Builder, v *ir.Value) *ir.Value {
	return laneByLane(b, v.SetBuiltin(ir.Core(spv.OpGroupNonUniformShuffle)))
}
