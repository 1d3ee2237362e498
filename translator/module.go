package translator

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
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

	// build makes the canonical IR anew from the inputs. Passes use up the IR that they get, and some options, such as a
	// constant that is an array's length, change what the reader makes.
	build func(context.Context, reader.Options) *ir.Module

	mutex    sync.Mutex
	built    *ir.Module // with no options, or nil
	borrowed bool       // built is being read, and must stay as it is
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
		m.summarize(ctx, m.build(ctx, reader.Options{}))
		if isSPIRV(input) {
			m.specConstants = declaredConstants(decode(input))
		}
		if m.format == FormatSPIRV {
			m.binary = inNativeOrder(input)
		}
		return m
	})
}

// unread returns a module that is only good for writing, and that reads its input then.
func unread(input []byte) *Module {
	m := &Module{format: formatOf(input)}
	m.build = func(ctx context.Context, options reader.Options) *ir.Module {
		if isSPIRV(input) {
			return fromSPIRV(ctx, decode(input), options)
		}
		return fromLLVM(ctx, input)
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

// derive returns the module that change makes of m's IR, which is read with these values of specialization constants.
func (m *Module) derive(ctx context.Context, values map[uint32]uint64, change func(context.Context, *ir.Module)) *Module {
	derived := &Module{name: m.name, format: m.format}
	derived.build = func(ctx context.Context, options reader.Options) *ir.Module {
		all := map[uint32]uint64{}
		maps.Copy(all, options.SpecConstants)
		maps.Copy(all, values) // a constant that was fixed here is none of those that the caller means
		options.SpecConstants = all
		own := m.take(ctx, options)
		change(ctx, own)
		return own
	}
	derived.summarize(ctx, derived.build(ctx, reader.Options{}))
	return derived
}

// readsAsBuilt reports whether the reader makes with these options what it makes with none.
func (m *Module) readsAsBuilt(options reader.Options) bool {
	return !options.AuxData && options.AllowedExtension == nil && len(options.SpecConstants) == 0
}

// take returns canonical IR that the caller may change. The first caller gets what was built to check the module, so that
// to load and write once costs no more than the short way.
func (m *Module) take(ctx context.Context, options reader.Options) *ir.Module {
	var spare *ir.Module
	m.mutex.Lock()
	if !m.borrowed && m.readsAsBuilt(options) {
		spare, m.built = m.built, nil
	}
	m.mutex.Unlock()
	if spare != nil {
		return spare
	}
	return m.build(ctx, options)
}

// forDevice returns canonical IR for a target that has no specialization constants. The caller may change it.
func (m *Module) forDevice(ctx context.Context) *ir.Module { return m.take(ctx, reader.Options{}) }

// Name returns the name that the module was given.
func (m *Module) Name() string { return m.name }

// Format tells what the module was made from.
func (m *Module) Format() Format { return m.format }

// Binary returns a copy of the binary SPIR-V that the module was loaded from, which a driver may take as it is. It is nil
// for a module of another format, and for one that was specialized, linked or cut down.
func (m *Module) Binary() []byte { return slices.Clone(m.binary) }
