package translator

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/passes/specialize"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Module is a program that has been read and checked. It never changes: to specialize it, link it or keep some of its
// kernels gives another. It is safe for concurrent use, and can be written to any target any number of times.
type Module struct {
	name   string
	format Format
	// binary is the SPIR-V that was loaded, in this machine's byte order. It is nil for any other module.
	binary []byte
	summary
	// files names the input that each symbol came from, if there were several.
	files map[string]string
	// hasLLVM says that some input was LLVM IR.
	hasLLVM bool
	// declared names the functions that the inputs declare, those that became builtins too.
	declared []string

	// build makes the canonical IR anew from the inputs. Passes use up the IR that they get, and some ways of reading, such
	// as with another length for an array, give other IR.
	build func(context.Context, reading) *ir.Module

	mutex    sync.Mutex
	built    *ir.Module // by the zero reading, or nil
	borrowed bool       // built is being read, and must stay as it is
}

// reading is how to read a module's inputs.
type reading struct {
	reader.Options
	// definedElsewhere, if set, says which declarations are no builtins, whatever their names.
	definedElsewhere func(name string) bool
}

// Format is what a module was made from.
type Format uint8

// The formats.
const (
	FormatSPIRV     Format = iota // binary SPIR-V, which is all that clCreateProgramWithIL takes
	FormatSPIRVText               // SPIR-V in one of its textual forms
	FormatBitcode                 // LLVM's bitcode
	FormatLLVMText                // LLVM's text
	FormatLinked                  // other modules, by [Link]
)

// LoadOptions adjust [Load]. The zero value suits most callers.
type LoadOptions struct {
	// Name is what the linker's messages call the module, such as its file's name.
	Name string
}

// Load reads SPIR-V or LLVM IR, in any of their forms, and checks all of it. An error of the kind [Invalid] is what
// OpenCL calls CL_INVALID_VALUE. The module keeps a copy of the input.
func Load(ctx context.Context, input []byte, options LoadOptions) (*Module, error) {
	return attempt(func() *Module {
		checkSize(input)
		input = slices.Clone(input)
		m := unread(input)
		m.name = options.Name
		m.summarize(ctx, m.build(ctx, reading{definedElsewhere: func(name string) bool {
			m.declared = append(m.declared, name)
			return false
		}}))
		if m.format == FormatSPIRV {
			m.binary = inNativeOrder(input)
		}
		return m
	})
}

// unread returns a module that is only good for writing, and that reads its input then.
func unread(input []byte) *Module {
	m := &Module{format: formatOf(input), hasLLVM: !isSPIRV(input)}
	m.build = func(ctx context.Context, how reading) *ir.Module {
		var read *ir.Module
		if m.hasLLVM {
			read = fromLLVM(ctx, input, how)
		} else {
			read = placed(input, func() *ir.Module { return must(openSPIRV(ctx, decode(input), how).Read(ctx)) })
		}
		specialize.Declare(read)
		return read
	}
	return m
}

func formatOf(input []byte) Format {
	switch {
	case spirvmodule.IsBinary(input):
		return FormatSPIRV
	case isSPIRV(input):
		return FormatSPIRVText
	case bitcode.Is(input):
		return FormatBitcode
	}
	return FormatLLVMText
}

func inNativeOrder(spirv []byte) []byte {
	if binary.NativeEndian.Uint32(spirv) == spirvmodule.Magic {
		return spirv
	}
	return decode(spirv).Encode()
}

// derive returns the module that build makes of m.
func (m *Module) derive(ctx context.Context, build func(context.Context, reading) *ir.Module) *Module {
	derived := &Module{name: m.name, format: m.format, files: m.files, hasLLVM: m.hasLLVM, declared: m.declared, build: build}
	derived.summarize(ctx, build(ctx, reading{}))
	return derived
}

// readsAsBuilt reports whether a reading gives the IR that the zero one does, but for the defaults of constants.
func (m *Module) readsAsBuilt(how reading) bool {
	for id := range how.SpecConstants {
		if m.open[id] {
			return false
		}
	}
	isNoBuiltin := func(name string) bool { return how.definedElsewhere != nil && how.definedElsewhere(name) }
	return !how.AuxData && how.AllowedExtension == nil && !slices.ContainsFunc(m.builtins, isNoBuiltin)
}

// rebuild leaves out the values of constants that m does not have open: they are meant for a module that it is linked with.
func (m *Module) rebuild(ctx context.Context, how reading) *ir.Module {
	own := map[uint32]uint64{}
	for id := range m.open {
		if bits, given := how.SpecConstants[id]; given {
			own[id] = bits
		}
	}
	how.SpecConstants = own
	return m.build(ctx, how)
}

// take returns canonical IR that the caller may change. The first caller gets what was built to check the module, so that
// to load and write once costs no more than the short way.
func (m *Module) take(ctx context.Context, how reading) *ir.Module {
	var spare *ir.Module
	m.mutex.Lock()
	if !m.borrowed && m.readsAsBuilt(how) {
		spare, m.built = m.built, nil
	}
	m.mutex.Unlock()
	if spare != nil {
		return spare
	}
	return m.rebuild(ctx, how)
}

// borrow returns canonical IR that nobody may change, so that a library is read once however often it is linked.
func (m *Module) borrow(ctx context.Context, how reading) *ir.Module {
	if !m.readsAsBuilt(how) {
		return m.rebuild(ctx, how)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.built == nil {
		m.built = m.build(ctx, reading{})
	}
	m.borrowed = true
	return m.built
}

// Name returns the name that the module was given.
func (m *Module) Name() string { return m.name }

// Format tells what the module was made from.
func (m *Module) Format() Format { return m.format }

// Binary returns a copy of the binary SPIR-V that the module was loaded from, which a driver may take as it is. It is nil
// for a module of another format, and for one that was specialized, linked or cut down.
func (m *Module) Binary() []byte { return slices.Clone(m.binary) }
