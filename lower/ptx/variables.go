package ptx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
)

const (
	// maxInitialized bounds the bytes and members that a module's initializers list. Zeros at their ends are left out.
	maxInitialized = 256 << 20
	// maskVersion is the first PTX in which an initializer can take single bytes of an address.
	maskVersion = 71
)

// variables defines each after those whose addresses it holds, as PTX demands.
func (w *writer) variables() (text []byte) {
	waiting, holders := map[*ir.Global]int{}, map[*ir.Global][]*ir.Global{}
	defined := slices.DeleteFunc(slices.Clone(w.module.Globals), locals.IsDynamic)
	for _, g := range defined {
		g.Init.References(map[*ir.Value]bool{}, func(symbol *ir.Value) {
			if held := symbol.Global(); held != nil {
				waiting[g], holders[held] = waiting[g]+1, append(holders[held], g)
			}
		})
	}
	ready := slices.DeleteFunc(defined, func(g *ir.Global) bool { return waiting[g] > 0 })
	for i := 0; i < len(ready); i++ {
		text = w.appendVariable(text, ready[i])
		for _, holder := range holders[ready[i]] {
			if waiting[holder]--; waiting[holder] == 0 {
				ready = append(ready, holder)
			}
		}
	}
	if at := slices.IndexFunc(w.module.Globals, func(g *ir.Global) bool { return waiting[g] > 0 }); at >= 0 {
		fault.Refuse("the initializer of %q leads to a cycle of addresses, which PTX cannot write: fill it in from a kernel", w.module.Globals[at].Name)
	}
	return text
}

// variableAlign aligns a variable for the widest access that fits in it. That lets ptxas join accesses, and programs count on
// it when they read an array of scalars as vectors: a GPU faults where a CPU would not.
func variableAlign(layout *ir.Layout, variable *ir.Value) uint64 {
	widest := uint64(1) << bits.Len64(min(layout.Size(variable.Elem), 16)/2)
	return max(variable.Align(), layout.Align(variable.Elem), widest)
}

func (w *writer) appendVariable(text []byte, g *ir.Global) []byte {
	name := w.names[&g.Value]
	if g.Type.Space == spaceSampler {
		return fmt.Appendf(text, ".global .samplerref %s = %s;\n", name, samplerInitializer(g))
	}
	content := &content{writer: w, of: g, addresses: map[uint64]string{}}
	content.put(g.Init, 0)
	width := uint64(pick(len(content.addresses) > 0 && !content.misaligned, 8, 1))
	text = fmt.Appendf(text, "%s%s .align %d %s %s[%d]", pick(w.visible[&g.Value], ".visible ", ""), w.space(g.Type.Space),
		max(variableAlign(w.layout, &g.Value), width), pick(len(content.addresses) > 0, suffixOf('u', 8*uint32(width)), ".b8"), name, (max(1, w.layout.Size(g.Elem))+width-1)/width)
	if len(content.data) > 0 {
		text = append(content.appendTo(append(text, " = {"...), width), '}')
	}
	return append(text, ";\n"...)
}

// content is the start of a variable's memory; the rest is zero.
type content struct {
	*writer
	of         *ir.Global
	data       []byte
	addresses  map[uint64]string // by offset
	misaligned bool
}

func (c *content) put(v *ir.Value, offset uint64) {
	switch c.spend(1); {
	case v.IsUndef() || v.Op == ir.OpConstNull:
	case v.Op == ir.OpConstData:
		c.putBytes(bytes.TrimRight(v.Data(), "\x00"), offset)
	case v.Op == ir.OpConstAggregate:
		for i, member := range v.Args {
			c.put(member, offset+c.layout.Offset(v.Type, uint64(i)))
		}
	default:
		symbol, number := c.evaluate(v)
		word := binary.LittleEndian.AppendUint64(nil, number)[:c.layout.StoreSize(v.Type)]
		if symbol == "" {
			c.putBytes(bytes.TrimRight(word, "\x00"), offset)
			return
		} else if number != 0 {
			symbol += "+" + strconv.FormatInt(int64(number), 10)
		}
		c.putBytes(word, offset)
		c.addresses[offset], c.misaligned = symbol, c.misaligned || offset%8 != 0
	}
}

// putBytes is called in the order of the offsets.
func (c *content) putBytes(data []byte, offset uint64) {
	if len(data) > 0 {
		gap := offset - uint64(len(c.data))
		c.spend(min(gap, maxInitialized) + uint64(len(data)))
		c.data = append(append(c.data, make([]byte, gap)...), data...)
	}
}

func (c *content) spend(amount uint64) {
	if c.initialized += amount; c.initialized > maxInitialized {
		fault.Exceed("with that of %q, the initializers are past the limit of %d MiB", c.of.Name, maxInitialized>>20)
	}
}

// evaluate returns a scalar constant as a number, which may be added to an address.
func (c *content) evaluate(v *ir.Value) (address string, number uint64) {
	switch {
	case v.Op == ir.OpConstInt || v.Op == ir.OpConstFloat || v.Op == ir.OpConstNull || v.IsUndef():
		return "", v.Imm
	case v.Op == ir.OpGlobal && v.Type.Space != ir.SpaceLocal:
		return c.names[v], 0
	case len(v.Args) > 0 && !v.Type.IsVector() && bitsOf(v.Type) == 64 && bitsOf(v.Args[0].Type) == 64:
		address, number = c.evaluate(v.Args[0])
		step, fixed := c.layout.FixedOffset(v)
		switch {
		case v.Op == ir.OpAddrSpaceCast && v.Type.Space == ir.SpaceGeneric && address != "":
			return "generic(" + address + ")", number
		case fixed || v.Op == ir.OpPtrToInt || v.Op == ir.OpIntToPtr:
			return address, number + step
		case v.Op == ir.OpAdd && v.Args[1].Op == ir.OpConstInt:
			return address, number + v.Args[1].Imm
		case v.Op == ir.OpSub:
			if other, less := c.evaluate(v.Args[1]); other == "" || other == address {
				return pick(other == "", address, ""), number - less
			}
		}
	case v.Op == ir.OpIntToPtr && v.Args[0].Op == ir.OpConstInt:
		return "", v.Args[0].Imm
	}
	fault.Refuse("PTX cannot write the %s in the initializer of %q", v.Op, c.of.Name)
	return "", 0
}

func (c *content) appendTo(text []byte, width uint64) []byte {
	data := append(c.data, make([]byte, width)...)
	for at := uint64(0); at < uint64(len(c.data)); at += width {
		if at > 0 {
			text = append(text, pick(at/width%32 == 0, ",\n\t", ", ")...)
		}
		switch address, found := c.addresses[at]; {
		case !found && width == 1:
			text = strconv.AppendUint(text, uint64(data[at]), 10)
		case !found:
			text = fmt.Appendf(text, "%#x", binary.LittleEndian.Uint64(data[at:]))
		case width == 8:
			text = append(text, address...)
		default:
			for i := range 8 {
				text = fmt.Appendf(text, "%s0x%X(%s)", pick(i > 0, ", ", ""), uint64(0xff)<<(8*i), address)
			}
			at, c.version = at+7, max(c.version, maskVersion)
		}
	}
	return text
}
