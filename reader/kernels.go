package reader

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

type entryPoint struct {
	name     string
	function *function    // holds the code
	kernel   *ir.Function // function's own, or a wrapper around it
}

// readEntryPoints finds the kernels, before any function is declared.
func (d *decoder) readEntryPoints() {
	for _, d.at = range d.topLevel {
		in := d.instruction(d.at)
		if in.Op() != spv.OpEntryPoint {
			continue
		}
		if model := spv.ExecutionModel(in[1]); model != spv.ExecutionModelKernel {
			d.refuse("this is a shader module (execution model %s): %s", model, shaderAdvice)
		}
		f, name := d.functionOf(in[2]), literalString(in[3:])
		if !f.hasBody() {
			d.reject("the kernel %q has no body", name)
		}
		f.entryPoints = append(f.entryPoints, len(d.entryPoints))
		d.entryPoints = append(d.entryPoints, entryPoint{name: name, function: f})
	}
	for i := range d.entryPoints {
		entry := &d.entryPoints[i]
		if inner := d.wrappedBy(entry); inner != nil {
			// The call in the wrapper goes away.
			d.ids[inner.id].flags &^= isCalled
			d.adoptNotes(inner.id, entry.function.id)
			for place, param := range d.parameters(inner) {
				d.adoptNotes(param, entry.function.params[place])
			}
			entry.function.wraps, inner.entryPoints, entry.function = inner, []int{i}, inner
		}
	}
}

// wrappedBy returns the function that can be the kernel in an entry point's place, or nil. The Khronos translator makes
// each kernel a function, and adds an entry point of the same name that only calls it.
func (d *decoder) wrappedBy(entry *entryPoint) *function {
	outer := entry.function
	if outer.blocks != 1 || len(outer.entryPoints) != 1 || d.ids[outer.id].flags&isCalled != 0 {
		return nil
	}
	var code []spv.Instruction
	for _, in := range spv.Instructions(d.span(outer.entry, outer.end), 0) {
		if !d.isNonSemantic(in) {
			if code = append(code, in); len(code) > 3 {
				return nil
			}
		}
	}
	if len(code) != 3 || code[1].Op() != spv.OpFunctionCall || len(code[1]) < 4 || code[2].Op() != spv.OpReturn {
		return nil
	}
	inner := d.functionOf(code[1][3])
	if !inner.hasBody() || len(inner.entryPoints) > 0 || d.ids[inner.id].flags&isCalledAgain != 0 ||
		d.instruction(inner.start)[4] != d.instruction(outer.start)[4] ||
		!slices.Equal(code[1][4:], d.parameters(outer)) || d.wantedName(inner.id) != entry.name {
		return nil
	}
	return inner
}

// adoptNotes gives an id the name and the decorations of its counterpart in a wrapper, but for those that it has.
func (d *decoder) adoptNotes(id, wrapper uint32) {
	var missing []uint32
	for n := d.ids[wrapper].notes; n != 0; n = d.notes[n].earlier {
		in := d.instruction(d.notes[n].offset)
		if in.Op() == spv.OpName || spv.Decoration(in[2]) != spv.DecorationLinkageAttributes && !d.hasDecoration(id, decoration(in[2:])) {
			missing = append(missing, d.notes[n].offset)
		}
	}
	for _, offset := range slices.Backward(missing) {
		d.addNote(id, offset)
	}
}

func (d *decoder) hasDecoration(id uint32, wanted decoration) bool {
	for c := range d.decorations(id) {
		d.spend(1)
		if slices.Equal(c, wanted) {
			return true
		}
	}
	return false
}

// isKernel reports whether a function can itself be the kernel of its entry point. LLVM allows no call of a kernel.
func (d *decoder) isKernel(f *function) bool {
	return len(f.entryPoints) == 1 && d.ids[f.id].flags&isCalled == 0
}

// addKernelWrappers adds a kernel that calls f for each of its entry points.
func (d *decoder) addKernelWrappers(f *function) {
	for _, index := range f.entryPoints {
		d.spend(uint64(len(f.params)))
		entry := &d.entryPoints[index]
		kernel := d.module.AddFunction(entry.name, f.ir.Signature())
		kernel.SetAttributes(f.ir.Attributes())
		kernel.SetAttachments(f.ir.Attachments())
		for i, param := range kernel.Params {
			param.Elem = f.ir.Params[i].Elem
			param.ShareRare(f.ir.Params[i])
		}
		b := ir.NewBuilder(kernel)
		b.Call(f.ir, kernel.Params...).ShareRare(&f.call)
		b.Return()
		entry.kernel, d.symbols = kernel, append(d.symbols, symbol{&kernel.Symbol, f.id, rankKernel})
	}
}

// readKernels gives the kernels their execution modes and what is known of their arguments.
func (d *decoder) readKernels() {
	for i := range d.entryPoints {
		entry := &d.entryPoints[i]
		if entry.kernel == nil {
			entry.kernel = entry.function.ir
		}
		if d.at = entry.function.start; !entry.kernel.Result().IsVoid() {
			d.reject("the kernel %q returns a value", entry.name)
		}
		entry.kernel.CallConv, entry.kernel.Kernel = ir.CallSPIRKernel, &ir.Kernel{MayContract: true}
		d.deriveQualifiers(entry)
	}
	for _, d.at = range d.topLevel {
		if in := d.instruction(d.at); in.Op() == spv.OpExecutionMode || in.Op() == spv.OpExecutionModeId {
			for _, index := range d.functionOf(in[1]).entryPoints {
				d.spend(1)
				d.readExecutionMode(d.entryPoints[index].kernel.Kernel, spv.ExecutionMode(in[2]), in[3:])
			}
		}
	}
	const kern = 'k' | 'e'<<8 | 'r'<<16 | 'n'<<24 // rules out the many strings of debug information
	for _, d.at = range d.strings {
		if in := d.instruction(d.at); in[2] == kern {
			d.readArgumentString(literalString(in[2:]))
		}
	}
}

func (d *decoder) readExecutionMode(k *ir.Kernel, mode spv.ExecutionMode, operands []uint32) {
	operands = slices.Clone(operands)
	twin := mode
	switch mode {
	case spv.ExecutionModeContractionOff:
		k.MayContract = false
	case spv.ExecutionModeFPFastMathDefault:
		d.readFastMathDefault(k, operands)
		return
	case spv.ExecutionModeLocalSizeId:
		twin = spv.ExecutionModeLocalSize
	case spv.ExecutionModeLocalSizeHintId:
		twin = spv.ExecutionModeLocalSizeHint
	case spv.ExecutionModeSubgroupsPerWorkgroupId:
		twin = spv.ExecutionModeSubgroupsPerWorkgroup
	case spv.ExecutionModeMaximumRegistersIdINTEL:
		twin = spv.ExecutionModeMaximumRegistersINTEL
	}
	read := ir.Mode{Mode: twin, Operands: operands}
	if twin != mode {
		d.readModeIDs(&read, mode)
	}
	k.Modes = append(k.Modes, read)
}

// readModeIDs replaces the ids among a mode's operands with their values.
func (d *decoder) readModeIDs(mode *ir.Mode, written spv.ExecutionMode) {
	constants := make([]*ir.Value, len(mode.Operands))
	for i, id := range mode.Operands {
		value, open := d.openInt(id, "an operand of "+written.String())
		mode.Operands[i], constants[i] = d.asWord(id, value), d.unexpanded(id)
		if open != nil {
			mode.Open, mode.OpenAs = constants, written
		}
	}
}

func kernelArgs(kernel *ir.Function) []ir.KernelArg {
	if kernel.Kernel.Args == nil {
		kernel.Kernel.Args = make([]ir.KernelArg, len(kernel.Params))
	}
	return kernel.Kernel.Args
}

// deriveQualifiers finds the qualifiers that show in the parameters. NoWrite does not prove const: optimizers add it.
func (d *decoder) deriveQualifiers(entry *entryPoint) {
	for i, id := range entry.function.params {
		var qualifiers []string
		if entry.kernel.Attributes().OfParam(i).Has("noalias") {
			qualifiers = append(qualifiers, "restrict")
		}
		if d.ids[id].flags&isVolatile != 0 {
			qualifiers = append(qualifiers, "volatile")
		}
		if entry.kernel.Params[i].Type.Is(ir.PipeType) {
			qualifiers = append(qualifiers, "pipe")
		}
		if qualifiers != nil {
			kernelArgs(entry.kernel)[i].Qualifiers = strings.Join(qualifiers, " ")
		}
	}
}

// readArgumentString reads "kernel_arg_type.KERNEL.int*,float," and the same for kernel_arg_type_qual.
func (d *decoder) readArgumentString(text string) {
	what, rest, _ := strings.Cut(text, ".")
	dot := strings.LastIndexByte(rest, '.')
	if what != "kernel_arg_type" && what != "kernel_arg_type_qual" || dot < 0 {
		return
	}
	symbol, items := d.module.Lookup(rest[:dot]), splitArguments(rest[dot+1:])
	if symbol == nil || symbol.Function() == nil || symbol.Function().Kernel == nil || len(items) != len(symbol.Function().Params) {
		return
	}
	args := kernelArgs(symbol.Function())
	for i, item := range items {
		if what == "kernel_arg_type" {
			args[i].TypeName = item
		} else {
			args[i].Qualifiers = item
		}
	}
}

// splitArguments returns the items that commas end, but for commas in template arguments.
func splitArguments(list string) (items []string) {
	depth, start := 0, 0
	for i := range len(list) {
		switch {
		case list[i] == '<':
			depth++
		case list[i] == '>':
			depth--
		case list[i] == ',' && depth == 0:
			items, start = append(items, list[start:i]), i+1
		}
	}
	return items
}
