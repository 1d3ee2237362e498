// Package ptxsim interprets PTX, so that tests can check the values that a kernel computes without a GPU.
//
// It follows the PTX ISA and shares no code with the emitter. It refuses by name what it does not know, and reports
// what hardware punishes or leaves undefined: an access out of bounds, misaligned or in the wrong state space, an operand
// of the wrong type, a barrier that cannot complete. Registers and memory start as garbage.
//
// Blocks run one after another and the threads of a block take turns, so memory is sequentially consistent: a missing
// barrier usually shows, a missing fence never does. Approximate instructions are more exact than hardware's.
// The .version and .target directives are not held against the instructions used; ptxas does that.
package ptxsim

import (
	"bytes"
	"fmt"
)

// A Device holds global memory, images and samplers. The zero value is ready; it serves one goroutine at a time.
type Device struct {
	// StepLimit bounds the instructions of one launch, over all its threads. Zero means 2^32.
	StepLimit int64

	buffers  [][]byte
	constant window
	images   []Image
	samplers []Sampler
	output   bytes.Buffer
}

// A Module is PTX that is loaded on a device.
type Module struct {
	device    *Device
	globals   *scope
	functions []*function
	shared    window // the layout of the static shared variables
}

// A Kernel describes an entry point.
type Kernel struct {
	Name            string
	Params          []Param
	MaxThreads      [3]int // .maxntid, or zeros
	RequiredThreads [3]int // .reqntid, or zeros
}

// A Param describes a kernel's parameter.
type Param struct {
	Name         string
	Type         string // without its dot: "u64", "b8", "texref", "surfref", "samplerref"
	Size, Align  int
	Pointer      string // the space in its .ptr attribute: "global", "const", "shared", "local", "generic", or "" for none
	PointeeAlign int
}

// Alloc returns the address of new global memory, which holds garbage.
func (d *Device) Alloc(size int) (uint64, error) {
	if size < 0 || size > maxBuffer {
		return 0, fmt.Errorf("cannot allocate %d bytes: the most is %d", size, maxBuffer)
	}
	buffer := make([]byte, size)
	scramble(buffer)
	d.buffers = append(d.buffers, buffer)
	return globalBase + uint64(len(d.buffers)-1)<<32, nil
}

// Free releases what Alloc returned. Later accesses to it fail.
func (d *Device) Free(address uint64) error {
	if uint32(address) != 0 || d.global(address) == nil {
		return fmt.Errorf("%#x is not the start of an allocation", address)
	}
	d.buffers[(address-globalBase)>>32] = nil
	return nil
}

// Read fills data from an allocation or a variable.
func (d *Device) Read(address uint64, data []byte) error {
	memory, err := d.span(address, len(data))
	copy(data, memory)
	return err
}

// Write copies data into an allocation or a variable.
func (d *Device) Write(address uint64, data []byte) error {
	memory, err := d.span(address, len(data))
	copy(memory, data)
	return err
}

func (d *Device) span(address uint64, size int) ([]byte, error) {
	memory := d.global(address)
	if in, inner := resolve(address); in == constSpace {
		memory = d.constant.at(inner-constBase, size, readable)
	}
	if len(memory) < size {
		return nil, fmt.Errorf("%d bytes at %#x are out of bounds", size, address)
	}
	return memory[:size], nil
}

// global returns the rest of the allocation that holds an address, or nil.
func (d *Device) global(address uint64) []byte {
	index, offset := (address-globalBase)>>32, int(uint32(address))
	if index >= uint64(len(d.buffers)) || offset > len(d.buffers[index]) {
		return nil
	}
	return d.buffers[index][offset:]
}

// TakeOutput returns what kernels have printed since the last call.
func (d *Device) TakeOutput() string {
	defer d.output.Reset()
	return d.output.String()
}

// Load parses a module, and allocates and initializes its variables.
func (d *Device) Load(source []byte) (module *Module, err error) {
	p := &parser{lexer: lexer{source: string(source), line: 1}, module: &Module{device: d, globals: newScope(nil)}}
	defer catch(func(f fault) { module, err = nil, fmt.Errorf("PTX line %d: %s", p.statementLine, f) })
	p.parseModule()
	return p.module, nil
}

// Kernel describes one entry point.
func (m *Module) Kernel(name string) (Kernel, error) {
	f, err := m.entry(name)
	if err != nil {
		return Kernel{}, err
	}
	return f.Kernel, nil
}

func (m *Module) entry(name string) (*function, error) {
	s := m.globals.symbols[name]
	if s == nil || s.function == nil || !s.function.isEntry || s.function.code == nil {
		return nil, fmt.Errorf("the module has no kernel %q", name)
	}
	return s.function, nil
}

// Variable returns the address, for Read and Write, and the size of a .global or .const variable.
func (m *Module) Variable(name string) (address uint64, size int, err error) {
	s := m.globals.symbols[name]
	if s == nil || s.opaque != "" || s.space != globalSpace && s.space != constSpace {
		return 0, 0, fmt.Errorf("the module has no .global or .const variable %q", name)
	}
	return s.space.genericBase() + s.address, s.size, nil
}

// A fault unwinds the parser or a running kernel. It never leaves the package as a panic.
type fault string

func fail(format string, args ...any) {
	panic(fault(fmt.Sprintf(format, args...)))
}

func catch(handle func(fault)) {
	switch r := recover().(type) {
	case nil:
	case fault:
		handle(r)
	default:
		panic(r)
	}
}
