package ocl

import (
	"math"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// DPC++ states a function's tuning as attachments. In canonical form they are execution modes and decorations.

// modeAttachments are lists of numbers. Those that a list lacks are 1.
var modeAttachments = [...]struct {
	name string
	mode spv.ExecutionMode
}{
	{"max_work_group_size", spv.ExecutionModeMaxWorkgroupSizeINTEL},
	{"max_global_work_dim", spv.ExecutionModeMaxWorkDimINTEL},
	{"no_global_work_offset", spv.ExecutionModeNoGlobalOffsetINTEL},
	{"num_simd_work_items", spv.ExecutionModeNumSIMDWorkitemsINTEL},
	{"scheduler_target_fmax_mhz", spv.ExecutionModeSchedulerTargetFmaxMhzINTEL},
}

// decorationAttachments are lists of numbers too. A decoration with no operands is switched on by a 1.
var decorationAttachments = [...]struct {
	name       string
	decoration spv.Decoration
}{
	{"stall_enable", spv.DecorationStallEnableINTEL},
	{"stall_free", spv.DecorationStallFreeINTEL},
	{"loop_fuse", spv.DecorationFuseLoopsInFunctionINTEL},
	{"initiation_interval", spv.DecorationInitiationIntervalINTEL},
	{"max_concurrency", spv.DecorationMaxConcurrencyINTEL},
	{"pipeline_kernel", spv.DecorationPipelineEnableINTEL},
}

// interfaces are the words of !ip_interface: a kind, and the option that makes the mode's operand 1.
var interfaces = [...]struct {
	kind, option string
	mode         spv.ExecutionMode
}{
	{"csr", "wait_for_done_write", spv.ExecutionModeRegisterMapInterfaceINTEL},
	{"streaming", "stall_free_return", spv.ExecutionModeStreamingInterfaceINTEL},
}

// registerFiles are indexed by the number in !RegisterAllocMode: automatic, small and large. Drivers without
// SPV_INTEL_maximum_registers take the request from a UserSemantic string.
var registerFiles = [...]struct {
	semantic  string
	mode      spv.ExecutionMode
	registers uint32
}{
	{"num-thread-per-eu 0", spv.ExecutionModeNamedMaximumRegistersINTEL, uint32(spv.NamedMaximumNumberOfRegistersAutoINTEL)},
	{"num-thread-per-eu 8", spv.ExecutionModeMaximumRegistersINTEL, 128},
	{"num-thread-per-eu 4", spv.ExecutionModeMaximumRegistersINTEL, 256},
}

// The attachments that have a form of their own.
const (
	attachInterface      = "ip_interface"
	attachRegisterFile   = "RegisterAllocMode"
	attachRegisters      = "MaximumRegisters"
	attachPreferDSP      = "prefer_dsp"
	attachPropagateDSP   = "propagate_dsp_preference"
	attachBufferLocation = "kernel_arg_buffer_location"
	attachRuntimeAligned = "kernel_arg_runtime_aligned"
)

// primarySubgroupSize is the required size that stands for the device's own choice.
const primarySubgroupSize = math.MaxUint32

// readTuning turns the attachments and attributes of Intel's extensions into modes and decorations.
func readTuning(m *ir.Module) {
	for _, g := range m.Globals {
		refusePipeStorage(g)
		readVectorVariable(m.Types, g)
	}
	for _, f := range m.Functions {
		if f.Kernel != nil {
			readKernelTuning(f)
		}
		if len(f.Attachments()) > 0 {
			readRegisterFile(f)
			readFunctionTuning(f)
			readParameterTuning(f)
		}
		readVectorFunction(f)
	}
}

// writeTuning is the inverse of [readTuning], as far as Intel's compilers look for the source form. They read
// decorations and !spirv.ExecutionMode too.
func writeTuning(m *ir.Module) {
	for _, g := range m.Globals {
		writeVectorVariable(g)
	}
	for _, f := range m.Functions {
		if f.Kernel != nil {
			f.Kernel.Modes = slices.DeleteFunc(slices.Clone(f.Kernel.Modes), func(mode ir.Mode) bool { return attachTuning(f, mode) })
		}
		if len(f.Attachments()) > 0 {
			writeRegisterFile(f)
		}
		writeVectorFunction(f)
	}
}

// detach removes an attachment, and returns it.
func detach(v *ir.Value, name string) *ir.Metadata {
	node := v.Attached(name)
	if node != nil {
		v.Attach(name, nil)
	}
	return node
}

func readKernelTuning(f *ir.Function) {
	for _, each := range &modeAttachments {
		node := detach(&f.Value, each.name)
		if node == nil {
			continue
		}
		count := len(spv.KindExecutionMode.Enumerant(uint32(each.mode)).Parameters)
		operands := literalsOfNodes(each.name, node.Elements())
		setMode(f.Kernel, each.mode, append(operands, 1, 1, 1)[:count])
	}
	words := detach(&f.Value, attachInterface).Elements()
	has := func(word string) bool {
		return slices.ContainsFunc(words, func(node *ir.Metadata) bool { return node.AsString() == word })
	}
	for _, each := range &interfaces {
		switch {
		case has(each.kind) && has(each.option):
			setMode(f.Kernel, each.mode, []uint32{1})
		case has(each.kind):
			setMode(f.Kernel, each.mode, []uint32{0})
		}
	}
	if limit := detach(&f.Value, attachRegisters); limit != nil {
		readRegisterLimit(f, attachRegisters, limit.Op(0))
	}
	if size, _ := f.Kernel.Mode(spv.ExecutionModeSubgroupSize); slices.Equal(size, []uint32{primarySubgroupSize}) {
		setMode(f.Kernel, spv.ExecutionModeNamedSubgroupSizeINTEL, []uint32{0})
	}
}

// attachTuning reports whether it has attached a mode to its kernel.
func attachTuning(f *ir.Function, mode ir.Mode) bool {
	types := f.Module.Types
	for _, each := range &modeAttachments {
		if each.mode == mode.Mode {
			f.Attach(each.name, numbersNode(types, mode.Operands...))
			return true
		}
	}
	for _, each := range &interfaces {
		if each.mode == mode.Mode {
			words := []*ir.Metadata{ir.NewString(each.kind), ir.NewString(each.option)}
			f.Attach(attachInterface, ir.NewTuple(words[:1+min(mode.Operands[0], 1)]...))
			return true
		}
	}
	switch mode.Mode {
	case spv.ExecutionModeMaximumRegistersINTEL:
		f.Attach(attachRegisters, numbersNode(types, mode.Operands...))
	case spv.ExecutionModeNamedMaximumRegistersINTEL:
		f.Attach(attachRegisters, ir.NewTuple(ir.NewString(spv.NamedMaximumNumberOfRegisters(mode.Operands[0]).String())))
	case spv.ExecutionModeNamedSubgroupSizeINTEL:
		attachMode(f, ir.Mode{Mode: spv.ExecutionModeSubgroupSize, Operands: []uint32{primarySubgroupSize}})
	default:
		return false
	}
	return true
}

// readRegisterLimit takes a number, a tuple of one, or the name of a policy.
func readRegisterLimit(f *ir.Function, owner string, limit *ir.Metadata) {
	if !limit.Is(ir.MDString) {
		if limit.Is(ir.MDTuple) {
			limit = limit.Op(0)
		}
		setMode(f.Kernel, spv.ExecutionModeMaximumRegistersINTEL, literalsOfNodes(owner, []*ir.Metadata{limit}))
		return
	}
	policy, known := spv.KindNamedMaximumNumberOfRegisters.EnumerantByName(limit.AsString())
	if !known {
		fault.Refuse("!%s of %q names the unknown policy %q", owner, f.Name, limit.AsString())
	}
	setMode(f.Kernel, spv.ExecutionModeNamedMaximumRegistersINTEL, []uint32{policy})
}

func readRegisterFile(f *ir.Function) {
	request := detach(&f.Value, attachRegisterFile).Op(0)
	choice, isChoice := request.AsInt()
	switch {
	case isChoice && choice < uint64(len(registerFiles)):
		file := registerFiles[choice]
		f.Decorate(ir.NewDecoration(f.Module.Types, spv.DecorationUserSemantic).WithText(file.semantic))
		if f.Kernel != nil && !limitsRegisters(f.Kernel) {
			setMode(f.Kernel, file.mode, []uint32{file.registers})
		}
	case !isChoice && request != nil && f.Kernel != nil && !limitsRegisters(f.Kernel):
		readRegisterLimit(f, attachRegisterFile, request)
	}
}

func limitsRegisters(kernel *ir.Kernel) bool {
	_, byNumber := kernel.Mode(spv.ExecutionModeMaximumRegistersINTEL)
	_, byName := kernel.Mode(spv.ExecutionModeNamedMaximumRegistersINTEL)
	return byNumber || byName
}

func writeRegisterFile(f *ir.Function) {
	takeDecorations(&f.Value, func(d ir.Decoration) bool {
		for choice, file := range &registerFiles {
			if d.Kind() == spv.DecorationUserSemantic && strings.TrimSpace(d.Text(0)) == file.semantic {
				f.Attach(attachRegisterFile, numbersNode(f.Module.Types, uint32(choice)))
				return true
			}
		}
		return false
	})
}

// takeDecorations removes from v those that take reports it has dealt with.
func takeDecorations(v *ir.Value, take func(ir.Decoration) bool) {
	if all := v.Decorations(); len(all) > 0 {
		v.Attach(ir.AttachDecorations, ir.DecorationList(slices.DeleteFunc(all, take)...))
	}
}

func readFunctionTuning(f *ir.Function) {
	types := f.Module.Types
	for _, each := range &decorationAttachments {
		operands := literalsOfNodes(each.name, detach(&f.Value, each.name).Elements())
		count := len(spv.KindDecoration.Enumerant(uint32(each.decoration)).Parameters)
		if len(operands) > 0 && (count > 0 || operands[0] != 0) {
			f.Decorate(ir.NewDecoration(types, each.decoration, append(operands, 0)[:count]...))
		}
	}
	propagates, _ := detach(&f.Value, attachPropagateDSP).Op(0).AsInt()
	if preference, stated := detach(&f.Value, attachPreferDSP).Op(0).AsInt(); stated {
		f.Decorate(ir.NewDecoration(types, spv.DecorationMathOpDSPModeINTEL, uint32(preference), uint32(propagates)))
	}
}

func readParameterTuning(f *ir.Function) {
	locations, aligned := detach(&f.Value, attachBufferLocation), detach(&f.Value, attachRuntimeAligned)
	for i, param := range f.Params {
		if !param.Type.IsPointer() {
			continue
		}
		if location, stated := locations.Op(i).AsInt(); stated && location <= math.MaxInt32 { // -1 is none
			decorateParameter(f, i, ir.NewDecoration(f.Module.Types, spv.DecorationBufferLocationINTEL, uint32(location)))
		}
		if isAligned, _ := aligned.Op(i).AsInt(); isAligned != 0 {
			decorateParameter(f, i, ir.NewDecoration(f.Module.Types, spv.DecorationFuncParamAttr, uint32(spv.FunctionParameterAttributeRuntimeAlignedINTEL)))
		}
	}
}

func parameterDecorations(f *ir.Function, index int) []ir.Decoration {
	return ir.DecorationsIn(f.Attached(ir.AttachParamDecorations).Op(index))
}

func decorateParameter(f *ir.Function, index int, added ...ir.Decoration) {
	if len(added) > 0 {
		setParameterDecorations(f, index, append(parameterDecorations(f, index), added...))
	}
}

func setParameterDecorations(f *ir.Function, index int, decorations []ir.Decoration) {
	lists := slices.Repeat([]*ir.Metadata{ir.NewTuple()}, len(f.Params))
	copy(lists, f.Attached(ir.AttachParamDecorations).Elements())
	lists[index] = ir.NewTuple(ir.DecorationList(decorations...).Elements()...)
	f.Attach(ir.AttachParamDecorations, ir.NewTuple(lists...))
}
