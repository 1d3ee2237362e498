package amdsim

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/sarchlab/akita/v4/mem/vm"
	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

const (
	lanes    = 64
	maxSteps = 100_000 // of one wavefront between two barriers
)

// A device does what a driver and the hardware's dispatcher do. MGPUSim's own cannot load a code object's data, nor
// place hidden arguments. Like the simulator, it panics at what it cannot do.
type device struct {
	memory  []byte // the code object's segments at their own addresses, then the buffers
	symbols []elf.Symbol
	decoder *insts.Disassembler
}

func load(codeObject []byte) (*device, error) {
	file, err := elf.NewFile(bytes.NewReader(codeObject))
	if err != nil {
		return nil, err
	}
	d := &device{decoder: insts.NewDisassembler()}
	d.decoder.IsCDNA3 = true
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD { // they ascend
			d.memory = append(d.memory, make([]byte, int(segment.Vaddr+segment.Memsz)-len(d.memory))...)
			copy(d.memory[segment.Vaddr:], codeObject[segment.Off:][:segment.Filesz])
		}
	}
	d.symbols, err = file.Symbols()
	return d, err
}

func (d *device) Read(_ vm.PID, address, size uint64) []byte {
	return slices.Clone(d.memory[address : address+size])
}

func (d *device) Write(_ vm.PID, address uint64, data []byte) {
	copy(d.memory[address:address+uint64(len(data))], data)
}

func padded(data []byte, align int) []byte {
	return append(data, make([]byte, -len(data)&(align-1))...)
}

// allocate leaves room after the data, as loads of arguments are merged and may read beyond the last.
func (d *device) allocate(data []byte) uint64 {
	address := len(padded(d.memory, 256))
	d.memory = slices.Concat(padded(d.memory, 256), data, make([]byte, 64))
	return uint64(address)
}

// descriptor is the part of a kernel descriptor that we need.
type descriptor struct {
	LocalBytes, PrivateBytes uint32
	_                        [8]byte
	EntryOffset              int64
	_                        [28]byte
	Resources                uint32 // compute_pgm_rsrc2
	Properties               uint16
}

type kernel struct {
	descriptor
	entry uint64
}

func (d *device) kernel(name string) (k kernel) {
	at := slices.IndexFunc(d.symbols, func(s elf.Symbol) bool { return s.Name == name+".kd" })
	if at < 0 {
		panic("no kernel " + name)
	}
	address := d.symbols[at].Value
	if _, err := binary.Decode(d.memory[address:], binary.LittleEndian, &k.descriptor); err != nil {
		panic(err)
	}
	const onlyArguments = 1 << 3
	if k.entry = address + uint64(k.EntryOffset); k.PrivateBytes != 0 || k.Properties&0x7f != onlyArguments {
		panic(fmt.Sprintf("%s needs a stack or registers that are not simulated: %+v", name, k.descriptor))
	}
	return k
}

// A grid is the range of a launch. Global need not be a multiple of local.
type grid struct{ global, local, offset []int }

func (g grid) side(d int) (global, local int) {
	if d >= len(g.global) {
		return 1, 1
	}
	return g.global[d], g.local[d]
}

// hiddenArguments is their layout in code object version 5.
type hiddenArguments struct {
	BlockCount           [3]uint32
	GroupSize, Remainder [3]uint16
	_                    [16]byte
	GlobalOffset         [3]uint64
	GridDims             uint16
	_                    [190]byte
}

func (g grid) hidden() (h hiddenArguments) {
	for d := range 3 {
		global, local := g.side(d)
		h.BlockCount[d], h.GroupSize[d], h.Remainder[d] = uint32(global/local), uint16(local), uint16(global%local)
	}
	for d, offset := range g.offset {
		h.GlobalOffset[d] = uint64(offset)
	}
	h.GridDims = uint16(len(g.global))
	return h
}

func encode(data any) []byte {
	encoded, err := binary.Append(nil, binary.LittleEndian, data)
	if err != nil {
		panic(err)
	}
	return encoded
}

// point returns the place of an index in a box, with the first dimension innermost.
func point(index int, box [3]int) [3]int {
	return [3]int{index % box[0], index / box[0] % box[1], index / box[0] / box[1]}
}

func volume(box [3]int) int { return box[0] * box[1] * box[2] }

// launch takes the explicit arguments as they lie in memory, and the size of all local memory.
func (d *device) launch(k kernel, g grid, explicit []byte, localBytes int) {
	arguments := d.allocate(append(padded(explicit, 8), encode(g.hidden())...))
	var groups [3]int
	for i := range groups {
		global, local := g.side(i)
		groups[i] = (global + local - 1) / local
	}
	for index := range volume(groups) {
		id, size := point(index, groups), [3]int{}
		for i := range size {
			global, local := g.side(i)
			size[i] = min(local, global-id[i]*local)
		}
		var waves []*wavefront
		for first := 0; first < volume(size); first += lanes {
			waves = append(waves, newWavefront(k, arguments, id, size, first))
		}
		alu := cdna3.NewALU(d)
		alu.SetLDS(make([]byte, localBytes))
		for len(waves) > 0 {
			waves = slices.DeleteFunc(waves, func(w *wavefront) bool { return d.runToBarrier(alu, w) })
		}
	}
}

type wavefront struct {
	*emu.Wavefront
	current *insts.Inst
}

func (w *wavefront) Inst() *insts.Inst { return w.current }

func newWavefront(k kernel, arguments uint64, group, size [3]int, first int) *wavefront {
	w := &wavefront{Wavefront: emu.NewWavefront(nil)}
	w.SetPC(k.entry)
	binary.LittleEndian.PutUint64(w.SRegFile, arguments)
	register := int(k.Resources >> 1 & 31) // the first after the driver's
	for d, id := range group {
		if k.Resources>>(7+d)&1 != 0 {
			w.WriteReg(insts.SReg(register), 1, 0, encode(uint32(id)))
			register++
		}
	}
	wanted := uint32(1)<<(10+10*(k.Resources>>11&3)) - 1 // the dimensions whose ids the kernel asks for
	for lane := range min(lanes, volume(size)-first) {
		id := point(first+lane, size)
		w.WriteReg(insts.VReg(0), 1, lane, encode(uint32(id[0]|id[1]<<10|id[2]<<20)&wanted))
		w.SetEXEC(w.EXEC() | 1<<lane)
	}
	return w
}

// runToBarrier reports whether the wavefront has ended instead.
func (d *device) runToBarrier(alu *cdna3.ALU, w *wavefront) (ended bool) {
	const endProgram, barrier = 1, 10
	for range maxSteps {
		inst, err := d.decoder.Decode(d.Read(0, w.PC(), 8))
		if err != nil {
			panic(fmt.Sprintf("at %#x: %v", w.PC(), err))
		}
		w.current = inst
		w.SetPC(w.PC() + uint64(inst.ByteSize))
		if inst.FormatType == insts.SOPP && (inst.Opcode == endProgram || inst.Opcode == barrier) {
			return inst.Opcode == endProgram
		}
		alu.Run(w)
	}
	panic("the kernel does not end")
}
