package ptxsim

import (
	"fmt"
	"math"
	"strings"
)

// A ChannelOrder is OpenCL's cl_channel_order, which is also what txq and suq answer.
type ChannelOrder uint32

// The supported channel orders.
const (
	OrderR    ChannelOrder = 0x10b0
	OrderA    ChannelOrder = 0x10b1
	OrderRG   ChannelOrder = 0x10b2
	OrderRA   ChannelOrder = 0x10b3
	OrderRGBA ChannelOrder = 0x10b5
	OrderBGRA ChannelOrder = 0x10b6
	OrderARGB ChannelOrder = 0x10b7
)

// components gives, for each channel in memory, its index in (r, g, b, a).
func (o ChannelOrder) components() []int {
	switch o {
	case OrderR:
		return []int{0}
	case OrderA:
		return []int{3}
	case OrderRG:
		return []int{0, 1}
	case OrderRA:
		return []int{0, 3}
	case OrderRGBA:
		return []int{0, 1, 2, 3}
	case OrderBGRA:
		return []int{2, 1, 0, 3}
	case OrderARGB:
		return []int{3, 0, 1, 2}
	}
	return nil
}

// A ChannelType is OpenCL's cl_channel_type.
type ChannelType uint32

// The supported channel types.
const (
	TypeSnorm8  ChannelType = 0x10d0
	TypeSnorm16 ChannelType = 0x10d1
	TypeUnorm8  ChannelType = 0x10d2
	TypeUnorm16 ChannelType = 0x10d3
	TypeSint8   ChannelType = 0x10d7
	TypeSint16  ChannelType = 0x10d8
	TypeSint32  ChannelType = 0x10d9
	TypeUint8   ChannelType = 0x10da
	TypeUint16  ChannelType = 0x10db
	TypeUint32  ChannelType = 0x10dc
	TypeHalf    ChannelType = 0x10dd
	TypeFloat   ChannelType = 0x10de
)

// storage is the type of a channel in memory, or the zero scalar if it is not supported.
func (c ChannelType) storage() scalar {
	switch {
	case c >= TypeSnorm8 && c <= TypeSnorm16:
		return scalar{signed, 8 << (c - TypeSnorm8)}
	case c >= TypeUnorm8 && c <= TypeUnorm16:
		return scalar{unsigned, 8 << (c - TypeUnorm8)}
	case c >= TypeSint8 && c <= TypeSint32:
		return scalar{signed, 8 << (c - TypeSint8)}
	case c >= TypeUint8 && c <= TypeUint32:
		return scalar{unsigned, 8 << (c - TypeUint8)}
	case c >= TypeHalf && c <= TypeFloat:
		return scalar{floating, 16 << (c - TypeHalf)}
	}
	return scalar{}
}

func (c ChannelType) isInteger() bool { return c >= TypeSint8 && c <= TypeUint32 }

// unpack turns a channel into the 32 bits that a kernel sees.
func (c ChannelType) unpack(v uint64) uint64 {
	t := c.storage()
	switch _, most := limits(t); {
	case c.isInteger() || c == TypeFloat:
		return t.extend(v) & b32.mask()
	case c == TypeHalf:
		return format{scalar: f32}.encode(format{scalar: t}.decode(v))
	default:
		return format{scalar: f32}.encode(max(float64(int64(t.extend(v)))/float64(most), -1))
	}
}

func (c ChannelType) pack(v uint64) uint64 {
	t, x := c.storage(), format{scalar: f32}.decode(v)
	switch _, most := limits(t); {
	case c == TypeFloat:
		return v
	case c == TypeHalf:
		return format{scalar: t}.encode(x)
	case c.isInteger():
		return toInteger(float64(int64(scalar{t.class, 32}.extend(v))), t, 0)
	default:
		return toInteger(math.RoundToEven(max(x, -1)*float64(most)), t, 0)
	}
}

// An Image lays texels, with no padding, over global memory. Dimensions that it lacks are zero.
type Image struct {
	Address                      uint64
	Width, Height, Depth, Layers int
	Order                        ChannelOrder
	Type                         ChannelType
}

// NewImage returns the handle for a .texref or .surfref parameter.
func (d *Device) NewImage(image Image) (uint64, error) {
	size := image.texelSize()
	if size == 0 {
		return 0, fmt.Errorf("unsupported image format: order %#x, type %#x", image.Order, image.Type)
	}
	for _, n := range [...]int{image.Width, image.Height, image.Depth, image.Layers} {
		if size *= min(max(n, 1), maxBuffer); n < 0 || image.Width == 0 || size > len(d.global(image.Address)) {
			return 0, fmt.Errorf("the image %+v does not fit its memory", image)
		}
	}
	d.images = append(d.images, image)
	return imageBase + uint64(len(d.images)-1), nil
}

func (i *Image) texelSize() int { return len(i.Order.components()) * i.Type.storage().size() }
func (i *Image) extent() [3]int { return [3]int{i.Width, max(i.Height, 1), max(i.Depth, 1)} }

// texel returns the memory from a texel to the end of its row, or nil if it is outside.
func (d *Device) texel(i *Image, at [3]int, layer int) []byte {
	extent, index := i.extent(), layer
	for axis := 2; axis >= 0; axis-- {
		if at[axis] < 0 || at[axis] >= extent[axis] || layer >= max(i.Layers, 1) {
			return nil
		}
		index = index*extent[axis] + at[axis]
	}
	memory, err := d.span(i.Address+uint64(index*i.texelSize()), (i.Width-at[0])*i.texelSize())
	if err != nil {
		fail("the image's memory has been freed")
	}
	return memory
}

// color reads a texel, or the border for nil.
func (i *Image) color(texel []byte) [4]uint64 {
	color, size := [4]uint64{3: pick(i.Type.isInteger(), 1, 0x3f800000)}, i.Type.storage().size()
	for channel, component := range i.Order.components() {
		color[component] = 0
		if texel != nil {
			color[component] = i.Type.unpack(load(texel[channel*size:][:size]))
		}
	}
	return color
}

// An Addressing says what lies outside an image. The values are those that txq answers.
type Addressing uint8

// The addressing modes.
const (
	Wrap Addressing = iota
	Mirror
	ClampOGL
	ClampToEdge
	ClampToBorder
)

// A Sampler says how tex reads an image.
type Sampler struct {
	Addressing         [3]Addressing
	Normalized, Linear bool
}

// NewSampler returns the handle for a .samplerref parameter.
func (d *Device) NewSampler(sampler Sampler) uint64 {
	d.samplers = append(d.samplers, sampler)
	return samplerBase + uint64(len(d.samplers)-1)
}

func (p *parser) parseSampler() Sampler {
	sampler := Sampler{Normalized: true, Addressing: [3]Addressing{ClampToEdge, ClampToEdge, ClampToEdge}}
	if !p.accept("=") {
		return sampler
	}
	among := func(names string) int {
		for i, name := range strings.Fields(names) {
			if p.accept(name) {
				return i
			}
		}
		fail("a sampler has %q, where one of these is due: %s", p.token, names)
		return 0
	}
	p.expect("{")
	p.list("}", func() {
		field := among("addr_mode_0 addr_mode_1 addr_mode_2 filter_mode force_unnormalized_coords")
		p.expect("=")
		switch field {
		case 3:
			sampler.Linear = among("nearest linear") == 1
		case 4:
			sampler.Normalized = among("0 1") == 0
		default:
			sampler.Addressing[field] = Addressing(among("wrap mirror clamp_ogl clamp_to_edge clamp_to_border"))
		}
	})
	return sampler
}

func (a Addressing) apply(i, size int) int {
	switch a {
	case Wrap:
		return (i%size + size) % size
	case Mirror:
		i = Wrap.apply(i, 2*size)
		return min(i, 2*size-1-i)
	case ClampToBorder:
		return i
	}
	return min(max(i, 0), size-1)
}

// sample reads at a position that is given in texels.
func (d *Device) sample(image *Image, s Sampler, position []float64, layer int) (color [4]uint64) {
	single, extent := format{scalar: f32}, image.extent()
	linear := s.Linear && !image.Type.isInteger()
	var sum [4]float64
	for corner := range 1 << len(position) {
		var at [3]int
		weight := 1.0
		for axis, x := range position {
			upper := corner >> axis & 1
			if linear {
				x -= 0.5
				weight *= math.Abs(float64(1-upper) - (x - math.Floor(x)))
			}
			at[axis] = s.Addressing[axis].apply(int(int64(toInteger(math.Floor(x), s32, 0)))+upper, extent[axis])
		}
		if color = image.color(d.texel(image, at, layer)); !linear {
			return color
		}
		for i, v := range color {
			if weight != 0 {
				sum[i] += weight * single.decode(v)
			}
		}
	}
	for i, x := range sum {
		color[i] = single.encode(x)
	}
	return color
}
