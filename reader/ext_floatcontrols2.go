package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// readFastMathDefault reads a kernel's default of SPV_KHR_float_controls2. An operation may ask for less than that, and
// in LLVM cannot be told from one that asks for nothing. So the default keeps only what every such operation allows.
func (d *decoder) readFastMathDefault(k *ir.Kernel, operands []uint32) {
	t, mask := d.typeOf(operands[0]), d.constantWord(operands[1])
	if !t.IsFloat() {
		d.reject("FPFastMathDefault is for %s, which is no floating-point type", t)
	}
	k.MayContract = false
	if !t.Brain {
		k.Modes = append(k.Modes, ir.Mode{Mode: spv.ExecutionModeFPFastMathDefault, Operands: []uint32{t.Bits, mask & d.commonLiberties()}})
	}
}

// commonLiberties returns the bits that every FPFastMathMode decoration of the module has.
func (d *decoder) commonLiberties() uint32 {
	if d.liberties == nil {
		d.liberties = new(^uint32(spv.FPFastMathModeFast))
		for _, in := range d.source.Instructions() {
			if in.Op() == spv.OpDecorate && len(in) == 4 && spv.Decoration(in[2]) == spv.DecorationFPFastMathMode {
				*d.liberties &= in[3]
			}
		}
	}
	return *d.liberties
}
