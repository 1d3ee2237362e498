package reader

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_inline_assembly: text and constraints in LLVM's own syntax.

func (d *decoder) readAsmCall(in spv.Instruction, t *ir.Type) *ir.Value {
	declaration := d.defining(in[3], spv.OpAsmINTEL)
	signature := d.typeOf(declaration[3])
	if signature.Kind != ir.KindFunc {
		d.reject("the assembly has type %s", signature)
	}
	text, rest := spv.DecodeString(declaration[5:])
	asm := ir.InlineAsm{Text: text, Constraints: literalString(rest), SideEffects: d.decoration(in[3], spv.DecorationSideEffectsINTEL) != nil}
	v := d.call(ir.NewInlineAsm(d.types.Pointer(ir.SpacePrivate), asm), signature, t, in[4:])
	v.Imm = uint64(ir.CallC)
	d.applyConstraints(v, asm.Constraints, in[4:])
	return v
}

// applyConstraints checks that the constraints fit the call, and says what its indirect operands point to.
func (d *decoder) applyConstraints(call *ir.Value, constraints string, args []uint32) {
	var params []ir.AttributeSet
	outputs := 0
	for constraint := range strings.SplitSeq(constraints, ",") {
		indirect := strings.HasPrefix(strings.TrimPrefix(constraint, "="), "*")
		switch {
		case constraint == "" || constraint[0] == '~':
		case constraint[0] == '=' && !indirect:
			outputs++
		case indirect && len(params) < len(args):
			d.pointer(args[len(params)])
			pointee := d.pointee(d.declaredType(args[len(params)]))
			if pointee == nil {
				pointee = d.types.I8
			}
			params = append(params, ir.AttributeSet{{Name: "elementtype", Type: pointee}})
			call.SetAttributes(&ir.Attributes{Params: params})
		default:
			params = append(params, nil)
		}
	}
	t := call.Type
	fits := outputs == 0 && t.IsVoid() || outputs == 1 && !t.IsVoid() && t.Kind != ir.KindStruct || outputs > 1 && len(t.Fields) == outputs
	if !fits || len(params) != len(args) {
		d.reject("the constraints %q do not fit the type %s", constraints, call.Elem)
	}
}
