package ptx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The most bytes of parameters that a kernel may have before PTX 8.1, and the most threads in a block.
const (
	maxParamBytes = 4352
	maxThreads    = 1024
)

// A slot is a parameter or a result of a function.
type slot struct {
	t          *ir.Type
	align      uint64
	attributes ir.AttributeSet
	widened    bool // a narrow integer, which functions other than kernels pass in 32 bits
}

// slotOf returns a parameter of f, or for -1 its result.
func (e *emitter) slotOf(f *ir.Function, index int) slot {
	s := slot{t: f.Result(), attributes: f.Attributes().OfResult()}
	if index >= 0 {
		passed, align := byValue(f, index)
		s = slot{t: cmp.Or(passed, f.Params[index].Type), align: align, attributes: f.Attributes().OfParam(index)}
	}
	s.align, s.widened = cmp.Or(s.align, e.layout.Align(e.stored.Of(s.t))), f.Kernel == nil && s.t.IsInt() && s.t.Bits < 32
	return s
}

func (e *emitter) sizeOf(s slot) uint64 { return max(1, e.layout.Size(e.stored.Of(s.t))) }

func (e *emitter) declare(s slot, name string) string {
	switch {
	case s.widened:
		return ".param .b32 " + name
	case s.t.IsVector() || s.t.IsAggregate() || s.t.IsFloat() && s.t.Bits == 16:
		return fmt.Sprintf(".param .align %d .b8 %s[%d]", s.align, name, e.sizeOf(s))
	}
	return ".param " + suffix('b', s.t) + " " + name
}

func (e *emitter) declareForKernel(index int) string {
	s, name := e.slotOf(e.f, index), e.paramName(index)
	switch t := s.t; {
	case t.Is(ir.SamplerType):
		return ".param .samplerref " + name
	case t.Is(ir.ImageType):
		return pick(isSurface(t), ".param .surfref ", ".param .texref ") + name
	case isShared(t) && !e.OpenCL:
		return ".param .u32 " + name
	case t.IsPointer() && t.Space != ir.SpaceGeneric:
		align := s.attributes.Int("align")
		if pointee := e.f.Params[index].Elem; align == 0 && pointee != nil && !pointee.Opaque {
			align = e.layout.Align(pointee)
		}
		// The driver places local memory by this, so it must suffice for whatever the kernel keeps there.
		return fmt.Sprintf(".param .u64 .ptr %s .align %d %s", e.space(t.Space), max(align, pick[uint64](isShared(t), 16, 1)), name)
	case t.IsInt() || t.IsPointer():
		return ".param " + suffixOf('u', max(8, bitsOf(t))) + " " + name
	case t.IsFloat() && t.Bits > 16:
		return ".param " + suffix('f', t) + " " + name
	}
	return e.declare(s, name)
}

func (e *emitter) paramName(index int) string {
	return e.localName(e.names[&e.f.Value]+"_param_", index)
}

func (e *emitter) resultName() string { return e.localName("func_retval", 0) }

func (e *emitter) heading() string {
	f, size := e.f, uint64(0)
	params := make([]string, len(f.Params))
	for i := range params {
		s := e.slotOf(f, i)
		if params[i] = "\n\t" + e.declare(s, e.paramName(i)); f.Kernel != nil {
			params[i], size = "\n\t"+e.declareForKernel(i), ir.AlignUp(size, s.align)+e.sizeOf(s)
		}
	}
	if size > maxParamBytes {
		fault.Exceed("its parameters take %d bytes, and PTX allows %d: pass some in a buffer", size, maxParamBytes)
	}
	kind := pick(f.Kernel != nil, ".entry ", ".func ")
	if !f.Result().IsVoid() {
		kind += "(" + e.declare(e.slotOf(f, -1), e.resultName()) + ") "
	}
	linkage := pick(f.IsDeclaration(), ".extern ", pick(e.visible[&f.Value], ".visible ", ""))
	return linkage + kind + e.names[&f.Value] + "(" + strings.Join(params, ",") + "\n)"
}

func (e *emitter) directives() string {
	size, required := e.f.Kernel.Mode(spv.ExecutionModeLocalSize)
	if !required {
		if size, _ = e.f.Kernel.Mode(spv.ExecutionModeMaxWorkgroupSizeINTEL); size == nil {
			return ""
		}
	}
	if slices.Min(size) > 0 && slices.Max(size) <= maxThreads && size[0]*size[1]*size[2] <= maxThreads {
		return fmt.Sprintf("%s %d, %d, %d\n", pick(required, ".reqntid", ".maxntid"), size[0], size[1], size[2])
	} else if required {
		fault.Refuse("it requires work-groups of %v, and a block has from 1 to %d threads", size, maxThreads)
	}
	return ""
}

func (e *emitter) send(s slot, name string, v *ir.Value) {
	operands := e.operands(v)
	if s.widened {
		operands, s.t, s.align = []string{e.resize(operands[0], s.t.Bits, 32, s.attributes.Has("signext"))}, e.module.Types.I32, 4
	}
	e.store(s.t, operands, location{".param", name, s.align})
}

func (e *emitter) receive(s slot, name string) []string {
	if s.widened {
		return []string{e.resize(e.compute(32, "ld.param.b32", "["+name+"]"), 32, s.t.Bits, false)}
	}
	return e.load(s.t, location{".param", name, s.align})
}

func (e *emitter) receiveParams() {
	for i, param := range e.f.Params {
		switch isKernel := e.f.Kernel != nil; {
		case isKernel && isReference(param.Type):
		case param.Type.Space == spaceParam:
			e.values[param.ID] = []string{e.compute(64, "mov.u64", e.paramName(i))}
		case isKernel && isShared(param.Type) && !e.OpenCL:
			offset := e.compute(64, "ld.param.u32", "["+e.paramName(i)+"]")
			e.values[param.ID] = []string{e.marked(e.compute(64, "add.s64", e.compute(64, "mov.u64", dynamicSymbol), offset), param.Type)}
		default:
			if e.values[param.ID] = e.receive(e.slotOf(e.f, i), e.paramName(i)); isKernel && isShared(param.Type) {
				e.values[param.ID][0] = e.marked(e.values[param.ID][0], param.Type)
			}
		}
	}
}

func (e *emitter) leave(ret *ir.Value) {
	if len(ret.Args) > 0 {
		e.send(e.slotOf(e.f, -1), e.resultName(), ret.Args[0])
	}
	e.line("ret")
}

func (e *emitter) call(v *ir.Value) (results []string) {
	callee := v.Callee()
	if callee == nil {
		return e.assembly(v)
	}
	e.code = append(e.code, "\t{\n"...)
	names := make([]string, len(callee.Params))
	for i, arg := range v.CallArgs() {
		names[i] = e.localName("$argument", i)
		e.line(e.declare(e.slotOf(callee, i), names[i]))
		e.send(e.slotOf(callee, i), names[i], arg)
	}
	operands := []string{e.names[&callee.Value], "(" + strings.Join(names, ", ") + ")"}
	if v.Type.IsVoid() {
		e.line("call", operands...)
	} else {
		name := e.localName("$result", 0)
		e.line(e.declare(e.slotOf(callee, -1), name))
		e.line("call", "("+name+")", operands[0], operands[1])
		results = e.receive(e.slotOf(callee, -1), name)
	}
	e.code = append(e.code, "\t}\n"...)
	return results
}
