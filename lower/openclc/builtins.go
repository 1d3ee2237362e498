package openclc

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (d *dialect) admitBuiltin(builtin ir.Builtin) {
	switch class := builtin.Op.Info().Class; {
	case builtin.Float8 != ir.NoFloat8:
		fault.Refuse("OpenCL C has no 8-bit floats, which this %s converts", builtin)
	case class == spv.ClassPipe:
		d.need(pipes, "a pipe")
	case class == spv.ClassDeviceSideEnqueue:
		d.need(deviceEnqueue, "device-side enqueue")
	}
}

// restrictBuiltins leaves the builtins that the dialect may have a function for.
func (l *lowering) restrictBuiltins(ctx context.Context, m *ir.Module) {
	target := expand.Target{Name: "OpenCL C", Lower: l.restrict}
	eachBody(ctx, m, func(f *ir.Function) { expand.Builtins(f, target) })
}

// callBuiltins turns them into calls, and expands the overloads that the table lacks.
func (l *lowering) callBuiltins(ctx context.Context, m *ir.Module) {
	env := ocl.CL12
	if l.modern {
		env = ocl.CL20
	}
	caller := ocl.NewCaller(m, env)
	target := expand.Target{Name: "OpenCL C", Lower: func(e *expand.Expander, v *ir.Value) *ir.Value {
		if v != e.Origin { // it is part of an expansion
			if result := l.restrict(e, v); result != v {
				return result
			}
		}
		if v.Builtin().Op == spv.OpSampledImage { // its users take it apart
			return v
		}
		switch result, called := caller.Lower(e.Builder, v); {
		case called && result == nil:
			return ir.Undef(v.Type)
		case called:
			return result
		case v.Builtin().Op == spv.OpGroupAsyncCopy && expand.ExecutionScope(v) == spv.ScopeWorkgroup:
			return copyAtOnce(e, v)
		case v.Effects()&ir.Convergent != 0:
			fault.Refuse("OpenCL C has no function for %s on %s: a driver that takes SPIR-V may have it", v.Builtin(), v.Type)
		}
		return nil
	}}
	eachBody(ctx, m, func(f *ir.Function) { expand.Builtins(f, target) })
	l.prototypes = caller.Prototypes()
}

// restrict is an [expand.Target.Lower] that keeps what the dialect has.
func (l *lowering) restrict(e *expand.Expander, v *ir.Value) *ir.Value {
	builtin := v.Builtin()
	switch class := builtin.Op.Info().Class; {
	case class == spv.ClassAtomic:
		return l.atomic(e, v)
	case builtin.Op == spv.OpControlBarrier || builtin.Op == spv.OpMemoryBarrier:
		return l.barrier(e, v)
	case class == spv.ClassGroup || class == spv.ClassNonUniform:
		return l.collective(e, v)
	case builtin.IsStd(spv.OpenCLStdPrintf):
		v.Args[0] = constantFormat(e.Func.Module, v.Args[0])
	case !l.has(halves) && hasHalves(v):
		return withoutHalves(e, v)
	case builtin.Op == spv.OpBitReverse && !l.has(bitOperations):
		return reversed(e, v.Args[0])
	case builtin.Op == spv.OpAssumeTrueKHR:
		return ir.Undef(v.Type)
	case builtin.Op == spv.OpExpectKHR || builtin.Op == spv.OpArithmeticFenceEXT:
		return v.Args[0]
	case l.lacks(v):
		return nil
	}
	return v
}

// constantFormat returns a format of printf in the constant space, where SYCL and HIP do not have it.
func constantFormat(m *ir.Module, format *ir.Value) *ir.Value {
	if format.Type.Space == ir.SpaceConstant {
		return format
	}
	text, isConstant := expand.ConstantString(m.Layout, format)
	if !isConstant {
		fault.Refuse("the format of printf must be a string literal")
	}
	t := m.Types.Array(m.Types.I8, uint64(len(text))+1)
	g := m.AddGlobal(m.UnusedName("format"), t, ir.SpaceConstant)
	g.Linkage, g.Constant, g.Init = ir.Private, true, ir.Data(t, append([]byte(text), 0))
	return &g.Value
}

// lacks reports whether the table has a function for v that the dialect does not.
func (l *lowering) lacks(v *ir.Value) bool {
	switch builtin := v.Builtin(); builtin.Op {
	case spv.OpLoad:
		since20 := [...]spv.BuiltIn{spv.BuiltInEnqueuedWorkgroupSize, spv.BuiltInGlobalLinearId, spv.BuiltInLocalInvocationIndex}
		return l.version == CL12 && slices.Contains(since20[:], builtin.Variable)
	case spv.OpBitFieldInsert, spv.OpBitFieldSExtract, spv.OpBitFieldUExtract:
		return !l.has(bitOperations)
	case spv.OpExtInst: // the native functions are for float alone
		return builtin.Std == spv.OpenCLStdCtz && l.version == CL12 || v.Operation().Has(ir.Approximate) && v.Type.Scalar() != l.module.Types.Float
	}
	return v.Operation().Has(ir.DotProduct) // whose overloads each compiler has others of
}

// reversed swaps the halves of x, then the halves of those, down to its bits.
func reversed(e *expand.Expander, x *ir.Value) *ir.Value {
	bits := x.Type.Scalar().Bits
	for width := bits / 2; width > 0; width /= 2 {
		low := ir.LowBits(bits) / (1<<width + 1)
		x = e.Or(e.Mask(e.Shift(ir.OpLShr, x, width), low), e.Shift(ir.OpShl, e.Mask(x, low), width))
	}
	return x
}

// extensionFunctions says which feature declares a function. The first part that its name holds decides.
var extensionFunctions = [...]struct {
	part    string
	feature feature
}{
	{"intel_sub_group_block_prefetch", "cl_intel_subgroup_buffer_prefetch"},
	{"intel_sub_group_", intelSubgroups},
	{"intel_work_group_barrier", "cl_intel_split_work_group_barrier"},
	{"intel_convert_", "cl_intel_bfloat16_conversions"},
	{"clock_read_", "cl_khr_kernel_clock"},
	{"bit_reverse", bitOperations}, {"bitfield_", bitOperations},
	{"get_image_num_mip_levels", mipmaps},
	{"_rotate", "cl_khr_subgroup_rotate"},
	{"sub_group_clustered_", "cl_khr_subgroup_clustered_reduce"},
	{"sub_group_non_uniform_reduce", "cl_khr_subgroup_non_uniform_arithmetic"},
	{"sub_group_non_uniform_scan", "cl_khr_subgroup_non_uniform_arithmetic"},
	{"sub_group_non_uniform_broadcast", ballots}, {"sub_group_broadcast_first", ballots}, {"_ballot", ballots}, {"_mask", ballots},
	{"sub_group_non_uniform_", "cl_khr_subgroup_non_uniform_vote"}, {"sub_group_elect", "cl_khr_subgroup_non_uniform_vote"},
	{"sub_group_shuffle_up", "cl_khr_subgroup_shuffle_relative"}, {"sub_group_shuffle_down", "cl_khr_subgroup_shuffle_relative"},
	{"sub_group_shuffle", "cl_khr_subgroup_shuffle"},
	{"sub_group", subgroups},
}

// needFunction notes the feature that declares an overload.
func (d *dialect) needFunction(prototype ocl.Prototype) {
	name := prototype.Name
	for _, each := range extensionFunctions {
		switch {
		case !strings.Contains(name, each.part):
			continue
		case each.feature == subgroups && d.has(intelSubgroups) && (!d.has(subgroups) || d.version == CL12):
			d.need(intelSubgroups, name)
		default:
			d.need(each.feature, name)
		}
		return
	}
	hasSampler := len(prototype.Params) > 1 && prototype.Params[1].Name == "ocl_sampler"
	switch {
	case len(prototype.Params) < 4:
	case strings.HasPrefix(name, "read_image") && hasSampler:
		d.need(mipmaps, "reading a level of an image")
	case strings.HasPrefix(name, "write_image"):
		d.need(mipmapWrites, "writing a level of an image")
	}
}
