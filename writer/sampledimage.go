package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// placeSampledImages joins each image with its sampler in the block of the instruction that takes the pair. SPIR-V allows
// the pair no other use.
func placeSampledImages(f *ir.Function) {
	var joinedIn map[*ir.Value]*ir.Block
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			if v.Op == ir.OpBuiltin && v.Builtin().Op == spv.OpSampledImage {
				if joinedIn == nil {
					joinedIn = map[*ir.Value]*ir.Block{}
				}
				joinedIn[v] = block
			}
		}
	}
	if joinedIn == nil {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		for i, arg := range v.Args {
			switch home := joinedIn[arg]; {
			case home == nil || v.Op.IsDebug():
			case v.Op != ir.OpBuiltin:
				fault.Refuse("SPIR-V lets only an image instruction take the result of OpSampledImage, and this is a %s: pass the image and the sampler apart", v.Op)
			case home != b.Block:
				v.Args[i] = b.Append(f.Copy(arg))
			}
		}
		return v
	})
}
