package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// vector expands the loads, stores and selections of OpenCL.std.
func (e *Expander) vector(v *ir.Value) *ir.Value {
	a := v.Args
	switch std := v.Builtin().Std; std {
	case spv.OpenCLStdVloadn:
		address, align := e.vectorAddress(v.Type, a[0], a[1], false)
		return e.Load(v.Type, address, align)
	case spv.OpenCLStdVstoren:
		address, align := e.vectorAddress(a[0].Type, a[1], a[2], false)
		return e.Store(a[0], address, align)
	case spv.OpenCLStdVloadHalf, spv.OpenCLStdVloadHalfn, spv.OpenCLStdVloadaHalfn:
		halves := e.Types.Like(v.Type, e.Types.Half)
		address, align := e.vectorAddress(halves, a[0], a[1], std == spv.OpenCLStdVloadaHalfn)
		return e.Cast(ir.OpFPExt, e.Load(halves, address, align), v.Type)
	case spv.OpenCLStdVstoreHalf, spv.OpenCLStdVstoreHalfR, spv.OpenCLStdVstoreHalfn, spv.OpenCLStdVstoreHalfnR,
		spv.OpenCLStdVstoreaHalfn, spv.OpenCLStdVstoreaHalfnR:
		halves, convert := e.Types.Like(a[0].Type, e.Types.Half), ir.Core(spv.OpFConvert)
		if len(a) > 3 {
			convert.Rounding = ir.RoundingOf(spv.FPRoundingMode(a[3].Imm))
		}
		address, align := e.vectorAddress(halves, a[1], a[2], std == spv.OpenCLStdVstoreaHalfn || std == spv.OpenCLStdVstoreaHalfnR)
		return e.Store(e.Builtin(convert, halves, a[0]), address, align)
	case spv.OpenCLStdShuffle, spv.OpenCLStdShuffle2:
		return e.shuffle(v.Type, a[:len(a)-1], a[len(a)-1])
	case spv.OpenCLStdSelect:
		return e.Select(e.CompareInt(pick(v.Type.IsVector(), ir.IntSLT, ir.IntNE), a[2], 0), a[1], a[0])
	case spv.OpenCLStdBitselect:
		return e.Cast(ir.OpBitcast, e.Blend(e.BitsOf(a[0]), e.BitsOf(a[1]), e.BitsOf(a[2])), v.Type)
	case spv.OpenCLStdPrefetch:
		return ir.Undef(v.Type)
	}
	return nil
}

// vectorAddress finds a vector in an array of them, which is packed unless aligned is set.
func (e *Expander) vectorAddress(t *ir.Type, index, base *ir.Value, aligned bool) (address *ir.Value, align uint64) {
	if !aligned {
		t = e.Types.Array(t.Scalar(), uint64(t.Lanes()))
	}
	return e.GEP(t, base, e.Resize(index, e.Func.Module.SizeType(), false)), e.Func.Module.Layout.Align(t)
}

func (e *Expander) shuffle(t *ir.Type, sources []*ir.Value, mask *ir.Value) *ir.Value {
	count := int64(sources[0].Type.Lanes())
	return e.eachLane(t, func(i int) *ir.Value {
		selector := e.Resize(e.Lane(mask, i), e.Types.I32, false)
		index := e.BinaryInt(ir.OpAnd, selector, count-1)
		lane := e.Emit(ir.OpExtractElement, t.Scalar(), sources[0], index)
		if len(sources) == 1 {
			return lane
		}
		inSecond := e.CompareInt(ir.IntNE, e.BinaryInt(ir.OpAnd, selector, count), 0)
		return e.Select(inSecond, e.Emit(ir.OpExtractElement, t.Scalar(), sources[1], index), lane)
	})
}

func (e *Expander) miscellany(v *ir.Value) *ir.Value {
	switch a, op := v.Args, v.Builtin().Op; op {
	case spv.OpDot:
		return e.dot(a[0], a[1])
	case spv.OpUntypedPrefetchKHR:
		return ir.Undef(v.Type)
	case spv.OpSpecConstant:
		return a[1]
	case spv.OpSpecConstantComposite:
		return e.Compose(v.Type, a...)
	case spv.OpGenericPtrMemSemantics:
		isIn := func(space ir.Space, class spv.StorageClass) *ir.Value {
			cast := e.Core(spv.OpGenericCastToPtrExplicit, e.Types.Pointer(space), a[0], e.I32(int64(class)))
			return e.Compare(ir.IntNE, e.Cast(ir.OpAddrSpaceCast, cast, a[0].Type), ir.Null(a[0].Type))
		}
		return e.Select(isIn(ir.SpaceLocal, spv.StorageClassWorkgroup), ir.Int(v.Type, int64(spv.MemorySemanticsWorkgroupMemory)),
			ir.Int(v.Type, int64(spv.MemorySemanticsCrossWorkgroupMemory)))
	}
	return nil
}
