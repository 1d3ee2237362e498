package legalize

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// machineIntrinsic knows the intrinsics that ask about the processor or its stack. Each gets the answer that LLVM
// gives on a target that cannot tell, or the only one that holds on a device.
func machineIntrinsic(name string) (shape, expansion) {
	zero := func(in *intrinsic) *ir.Value { return ir.Null(in.call.Type) }
	switch name {
	case "readcyclecounter", "readsteadycounter":
		return closedShape(ir.Anything, ir.AnInteger), func(in *intrinsic) *ir.Value { return pick(in.isKept() && in.m.IsForAMD(), in.call, zero(in)) }
	case "get.dynamic.area.offset":
		return closedShape(ir.Anything, ir.AnInteger), zero
	case "returnaddress", "frameaddress":
		return closedShape(ir.Anything, ir.APointer, ir.AConstant), zero
	case "get.rounding", "flt.rounds": // to nearest
		return closedShape(ir.Anything, ir.AnInteger), func(in *intrinsic) *ir.Value { return ir.Int(in.call.Type, 1) }
	case "clear_cache":
		return noResult, func(*intrinsic) *ir.Value { return nil }
	}
	return shape{}, nil
}

// keepsIntrinsic reports whether the calls of an intrinsic that has no expansion stay.
func (o *Options) keepsIntrinsic(m *ir.Module, name string) bool {
	return m.IsForAMD() && strings.HasPrefix(name, ir.AMDIntrinsics) || o.KeepIntrinsic != nil && o.KeepIntrinsic(name)
}
