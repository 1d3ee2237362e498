package openclc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds pipes and device-side enqueue. The table has the functions that clang makes of those constructs of the
// language, so the constructs are put back here.

// packet names a type of this size and alignment.
func (u *unit) packet(size, align *ir.Value) string {
	if !size.IsNumber() || !align.IsNumber() || size.Imm == 0 || align.Imm&(align.Imm-1) != 0 || size.Imm%max(align.Imm, 1) != 0 {
		fault.Refuse("OpenCL C needs a constant size and alignment for a pipe's packet or a block's literal")
	}
	definition := fmt.Sprintf("typedef struct __attribute__((may_alias)) {\n\tuchar bytes[%d]%s;\n} %%s;\n", size.Imm, alignedTo(max(align.Imm, 1)))
	return u.helper(helper{fmt.Sprintf("bytes%d_at%d", size.Imm, align.Imm), definition})
}

// packetOf names the type that a kernel's pipe carries.
func (p *printer) packetOf(pipe *ir.Value) string {
	for v := range p.f.Instructions() {
		if v.Op == ir.OpCall && slices.Index(v.CallArgs(), pipe) == 0 {
			return p.packet(v.Args[len(v.Args)-2], v.Args[len(v.Args)-1])
		}
	}
	return "uchar"
}

func (p *printer) pipeCall(prototype ocl.Prototype, args []*ir.Value) expr {
	name, count := strings.TrimPrefix(prototype.Name, "__"), len(args)-2
	for _, suffix := range [...]string{"_2", "_4", "_ro", "_wo"} {
		name = strings.TrimSuffix(name, suffix)
	}
	list := p.arguments(prototype.Params[:count], args)
	if last := args[count-1]; last.Type.IsPointer() {
		list[count-1] = cast(p.packet(args[count], args[count+1])+"*", p.value(last).pointer())
	}
	return call(name, list...).withSign(prototype.Result.Kind.IsSigned())
}

// demoteBlockKernels makes ordinary functions of the kernels that clang makes of blocks. The driver will make its own.
func demoteBlockKernels(m *ir.Module) {
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op != ir.OpBuiltin || v.Builtin().Op.Info().Class != spv.ClassDeviceSideEnqueue {
				continue
			}
			for _, arg := range v.Args {
				if block := arg.Function(); block != nil {
					block.Kernel, block.CallConv, block.Linkage = nil, ir.CallSPIRFunc, ir.Internal
				}
			}
		}
	}
}

func (p *printer) enqueueCall(prototype ocl.Prototype, args []*ir.Value) expr {
	fault.Refuse("device-side enqueue")
	return expr{}
}
