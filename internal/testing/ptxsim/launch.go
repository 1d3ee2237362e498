package ptxsim

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
)

// A Launch says how to run a kernel.
type Launch struct {
	Grid, Block [3]int     // in blocks and in threads; 0 counts as 1
	SharedBytes int        // the size of the .extern .shared block
	Env         [32]uint32 // %envreg0 to %envreg31
	Args        []Arg
}

// An Arg is the value of one parameter.
type Arg struct {
	// Bytes has exactly the parameter's size. A .ptr .const parameter takes the address of global memory,
	// which the kernel then sees in the constant space; images and samplers go by their handles.
	Bytes []byte
	// Shared, in place of Bytes, is how many bytes to set aside for a .ptr .shared parameter.
	Shared int
}

// Uint64 is the argument for an address, a handle or a 64-bit integer.
func Uint64(v uint64) Arg { return Arg{Bytes: binary.LittleEndian.AppendUint64(nil, v)} }

// Uint32 is the argument for a 32-bit integer, or an offset into the dynamic shared block.
func Uint32(v uint32) Arg { return Arg{Bytes: binary.LittleEndian.AppendUint32(nil, v)} }

const (
	warpSize   = 32
	maxThreads = 1024
	turnLength = 1000 // the instructions that a thread runs before the next has its turn
)

type threadState uint8

const (
	running threadState = iota
	atBarrier
	atWarpOperation
	atActiveMask
	exited
)

type thread struct {
	frame
	state       threadState
	block       *block
	id          [3]int
	index, lane int
	frames      []frame // the callers up to depth, then spare storage
	depth       int
	stack       window
	carry       uint64
	meeting
}

// A block is the state of a launch, which its blocks use in turn.
type block struct {
	Launch
	device          *Device
	kernel          *function
	arguments       [][]byte
	constBuffers    [][]byte
	shared, dynamic window
	id              [3]int
	threads         []thread
	current         *thread
	steps, limit    int64
	clock           uint64
}

// Run executes a kernel to its end. An error names the line, the instruction and the thread that failed.
func (m *Module) Run(ctx context.Context, kernel string, launch Launch) (err error) {
	f, err := m.entry(kernel)
	if err != nil {
		return err
	}
	b := &block{Launch: launch, device: m.device, kernel: f, limit: m.device.StepLimit}
	if b.limit == 0 {
		b.limit = 1 << 32
	}
	defer catch(func(f fault) { err = fmt.Errorf("kernel %s: %s%s", kernel, b.where(), f) })
	b.shared = window{make([]byte, len(m.shared.data)), m.shared.rights}
	b.createThreads()
	b.bindArguments()
	for z := range b.Grid[2] {
		for y := range b.Grid[1] {
			for x := range b.Grid[0] {
				b.id = [3]int{x, y, z}
				if err := b.run(ctx); err != nil {
					return fmt.Errorf("kernel %s: %w", kernel, err)
				}
			}
		}
	}
	return nil
}

func (b *block) where() string {
	t := b.current
	if t == nil || t.pc == 0 {
		return ""
	}
	in := t.instruction()
	return fmt.Sprintf("PTX line %d (%s in %s), block %v, thread %v: ", in.line, in.text, t.function.Name, b.id, t.id)
}

// instruction is the one that the thread executes or waits at.
func (t *thread) instruction() *instruction { return &t.function.code[t.pc-1] }

func volume(extent [3]int) int { return extent[0] * extent[1] * extent[2] }

func (b *block) createThreads() {
	for i, most := range [3]int{maxThreads, maxThreads, 64} {
		if b.Grid[i] < 0 || b.Block[i] < 0 || b.Block[i] > most || i > 0 && b.Grid[i] > 0xffff {
			fail("a grid of %v blocks of %v threads is out of range", b.Grid, b.Block)
		}
		b.Grid[i], b.Block[i] = max(b.Grid[i], 1), max(b.Block[i], 1)
	}
	count, k := volume(b.Block), b.kernel
	switch {
	case count > maxThreads:
		fail("a block of %v has over %d threads", b.Block, maxThreads)
	case k.RequiredThreads[0] != 0 && k.RequiredThreads != b.Block:
		fail("a block of %v differs from .reqntid %v", b.Block, k.RequiredThreads)
	case k.MaxThreads[0] != 0 && count > volume(k.MaxThreads):
		fail("a block of %v exceeds .maxntid %v", b.Block, k.MaxThreads)
	}
	b.threads = make([]thread, count)
	for i := range b.threads {
		x, y := b.Block[0], b.Block[1]
		b.threads[i] = thread{block: b, index: i, lane: i % warpSize, id: [3]int{i % x, i / x % y, i / x / y}}
	}
}

func (b *block) bindArguments() {
	if len(b.Args) != len(b.kernel.Params) {
		fail("got %d arguments for %d parameters", len(b.Args), len(b.kernel.Params))
	}
	if b.SharedBytes < 0 || b.SharedBytes > maxWindow {
		fail("%d bytes of dynamic shared memory are out of range", b.SharedBytes)
	}
	b.dynamic = window{make([]byte, b.SharedBytes), slices.Repeat([]byte{readable | writable}, b.SharedBytes)}
	for i, param := range b.kernel.Params {
		arg := b.Args[i]
		switch {
		case param.Pointer == "shared" && arg.Bytes == nil && arg.Shared > 0 && param.Size <= 8:
			offset := b.dynamic.add(min(arg.Shared, maxWindow), param.PointeeAlign, readable|writable)
			arg.Bytes = Uint64(dynamicBase + uint64(offset)).Bytes[:param.Size]
		case len(arg.Bytes) != param.Size || arg.Shared != 0:
			fail("parameter %s takes %d bytes, but got %d and %d of shared memory", param.Name, param.Size, len(arg.Bytes), arg.Shared)
		case param.Pointer == "const" && param.Size == 8 && load(arg.Bytes) != 0:
			address := load(arg.Bytes)
			buffer, offset := b.device.global(address&^u32.mask()), address&u32.mask()
			if buffer == nil || len(buffer) >= 1<<constBufferBits {
				fail("parameter %s needs an allocation under %d bytes", param.Name, 1<<constBufferBits)
			}
			arg = Uint64(constBufferBase + uint64(len(b.constBuffers))<<constBufferBits + offset)
			b.constBuffers = append(b.constBuffers, buffer)
		}
		b.arguments = append(b.arguments, arg.Bytes)
	}
}

// run executes one block. Its threads take turns, in an order that changes from round to round.
func (b *block) run(ctx context.Context) error {
	scramble(b.shared.data)
	scramble(b.dynamic.data)
	for i := range b.threads {
		t := &b.threads[i]
		t.state, t.depth = running, 0
		t.stack.resize(0)
		t.enter(b.kernel)
		for j, param := range b.kernel.params {
			copy(t.formal(param).bytes, b.arguments[j])
		}
	}
	for round := 0; ; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range b.threads {
			// Going backwards in later rounds exposes code that leans on the order of threads.
			if round%2 == 1 {
				i = len(b.threads) - 1 - i
			}
			if b.threads[i].state == running {
				b.threads[i].takeTurn()
			}
		}
		if !b.wake(round) {
			return nil
		}
	}
}

func (t *thread) takeTurn() {
	b, steps := t.block, int64(0)
	b.current = t
	for ; steps < turnLength && t.state == running; steps++ {
		in := &t.function.code[t.pc]
		t.pc++
		if t.registers[in.guard] != in.skipOn {
			in.run(t, t.registers)
		}
	}
	if b.steps += steps; b.steps > b.limit {
		fail("over the step limit of %d instructions", b.limit)
	}
}
