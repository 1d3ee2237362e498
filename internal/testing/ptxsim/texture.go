package ptxsim

import "math"

func (d *decoder) decodeImage() action {
	switch d.opcode {
	case "tex":
		return d.decodeTexture()
	case "suld", "sust":
		return d.decodeSurface()
	case "txq", "suq":
		return d.decodeImageQuery()
	}
	return nil
}

// handle returns a slot that holds the handle of an image or sampler.
func (d *decoder) handle(o operand) int {
	sym := d.symbol(o)
	if sym.opaque == "" {
		return d.register(o, u64, false)
	}
	address := d.addressOf(o)
	if sym.space != paramSpace {
		return address
	}
	slot := d.newSlot(0)
	d.emit(o.name, func(t *thread, r []uint64) { r[slot] = load(t.access(paramSpace, r[address], 8, readable)) })
	return slot
}

// references takes brackets that hold one handle of each kind and then so many other operands.
func (d *decoder) references(others int, kinds ...string) (handles []int, rest []operand) {
	o := d.operand()
	if o.kind != addressOperand || len(o.items) != len(kinds)+others {
		fail("expected brackets with %v and %d more operands", kinds, others)
	}
	for i, kind := range kinds {
		if sym := d.symbol(o.items[i]); sym.opaque != "" && sym.opaque != kind {
			fail("%s is a .%s, where a .%s is due", sym.name, sym.opaque, kind)
		}
		handles = append(handles, d.handle(o.items[i]))
	}
	return handles, o.items[len(kinds):]
}

func (d *Device) image(handle uint64) *Image {
	if handle-imageBase >= uint64(len(d.images)) {
		fail("%#x is not an image", handle)
	}
	return &d.images[handle-imageBase]
}

func (d *Device) sampler(handle uint64) Sampler {
	if handle-samplerBase >= uint64(len(d.samplers)) {
		fail("%#x is not a sampler", handle)
	}
	return d.samplers[handle-samplerBase]
}

// coordinates holds the slots of a position in an image.
type coordinates struct {
	axes    []int
	layer   int
	layered bool
}

func (d *decoder) coordinates(o operand, t scalar) coordinates {
	geometry, items := d.require("1d", "2d", "3d", "a1d", "a2d"), lanesOf(o)
	c := coordinates{layer: d.constant(0), layered: geometry[0] == 'a'}
	dimensions := int(geometry[len(geometry)-2] - '0')
	if need := dimensions + int(bit(c.layered)); len(items) != need+need/3 && len(items) != 4 {
		fail(".%s cannot take %d coordinates", geometry, len(items))
	}
	if c.layered {
		layer := t
		if t == f32 {
			layer = b32
		}
		c.layer, items = d.read(items[0], layer, false), items[1:]
	}
	for _, item := range items[:dimensions] {
		c.axes = append(c.axes, d.read(item, t, false))
	}
	return c
}

func (c coordinates) check(image *Image) {
	if len(c.axes) != 1+int(bit(image.Height > 0)+bit(image.Depth > 0)) || c.layered != (image.Layers > 0) {
		fail("the geometry differs from that of the image %+v", *image)
	}
}

func (d *decoder) decodeTexture() action {
	if !d.independent {
		fail("only texmode_independent is supported")
	}
	d.require("v4")
	result, coordinate := d.typ("u32 s32 f32"), d.typ("s32 f32")
	var to [4]int
	for i, o := range d.vector(4) {
		to[i], _ = d.write(o, result, false)
	}
	handles, rest := d.references(1, "texref", "samplerref")
	c := d.coordinates(rest[0], coordinate)
	return func(t *thread, r []uint64) {
		device := t.block.device
		image, sampler := device.image(r[handles[0]]), device.sampler(r[handles[1]])
		c.check(image)
		position := make([]float64, len(c.axes))
		for axis, slot := range c.axes {
			x := math.Float32frombits(uint32(r[slot]))
			switch {
			case coordinate == s32:
				position[axis], sampler.Linear = float64(int32(r[slot])), false
			case sampler.Normalized:
				position[axis] = float64(x * float32(image.extent()[axis]))
			default:
				position[axis] = float64(x)
			}
		}
		for i, v := range device.sample(image, sampler, position, min(int(r[c.layer]), max(image.Layers-1, 0))) {
			r[to[i]] = v
		}
	}
}

func (d *decoder) decodeSurface() action {
	formatted, isStore, lanes := d.require("b", "p") == "p", d.opcode == "sust", d.lanes()
	d.choose("ca", "cg", "cs", "cv", "wb", "wt")
	outside, typ := d.require("trap", "clamp", "zero"), d.typ(bitTypes+"b8")
	var slots []int
	if !isStore {
		for _, o := range d.vector(lanes) {
			slot, _ := d.write(o, typ, true)
			slots = append(slots, slot)
		}
	}
	handles, rest := d.references(1, "surfref")
	c := d.coordinates(rest[0], s32)
	if isStore {
		for _, o := range d.vector(lanes) {
			slots = append(slots, d.read(o, typ, true))
		}
	}
	size := typ.size()
	return func(t *thread, r []uint64) {
		image := t.block.device.image(r[handles[0]])
		c.check(image)
		unit := int(pick(formatted, 0, uint64(size*lanes)))
		memory := t.block.device.surfaceBytes(image, c, r, unit, outside)
		if formatted && isStore && memory != nil {
			width := image.Type.storage().size()
			for channel, component := range image.Order.components() {
				if component < lanes {
					store(memory[channel*width:][:width], image.Type.pack(r[slots[component]]))
				}
			}
			return
		}
		for i, slot := range slots {
			switch {
			case memory == nil && isStore:
			case memory == nil:
				r[slot] = 0
			case formatted:
				r[slot] = image.color(memory)[i] & typ.mask()
			case isStore:
				store(memory[i*size:][:size], r[slot])
			default:
				r[slot] = load(memory[i*size:][:size])
			}
		}
	}
}

// surfaceBytes finds what a surface instruction touches, or nil. With a size, x counts bytes; with 0, texels.
func (d *Device) surfaceBytes(image *Image, c coordinates, r []uint64, size int, outside string) []byte {
	var at [3]int
	limit, layer := image.extent(), int(r[c.layer])
	for axis, slot := range c.axes {
		at[axis] = int(int32(r[slot]))
	}
	if size > 0 {
		if at[0]%size != 0 {
			fail("the surface offset %d is misaligned", at[0])
		}
		at[0], limit[0] = at[0]/size, limit[0]*image.texelSize()/size
	}
	if outside == "clamp" {
		layer = min(layer, max(image.Layers-1, 0))
		for axis := range at {
			at[axis] = ClampToEdge.apply(at[axis], limit[axis])
		}
	}
	row := d.texel(image, [3]int{0, at[1], at[2]}, layer)
	if row != nil && at[0] >= 0 && at[0] < limit[0] {
		return row[at[0]*int(pick(size > 0, uint64(size), uint64(image.texelSize()))):]
	}
	if outside == "trap" {
		fail("the surface position %v is out of bounds", at)
	}
	return nil
}

func (d *decoder) decodeImageQuery() action {
	to, kind := d.destination(d.typ("b32")), "texref"
	if d.opcode == "suq" {
		kind = "surfref"
	} else if query := d.choose("force_unnormalized_coords", "filter_mode", "addr_mode_0", "addr_mode_1", "addr_mode_2"); query != "" {
		handles, _ := d.references(0, "samplerref")
		return func(t *thread, r []uint64) { r[to] = t.block.device.sampler(r[handles[0]]).query(query) }
	}
	query := d.require("width", "height", "depth", "array_size", "channel_data_type", "channel_order")
	handles, _ := d.references(0, kind)
	return func(t *thread, r []uint64) { r[to] = uint64(t.block.device.image(r[handles[0]]).query(query)) }
}

func (s Sampler) query(name string) uint64 {
	switch name {
	case "force_unnormalized_coords":
		return bit(!s.Normalized)
	case "filter_mode":
		return bit(s.Linear)
	}
	return uint64(s.Addressing[name[len(name)-1]-'0'])
}

func (i *Image) query(name string) int {
	switch name {
	case "width":
		return i.Width
	case "height":
		return i.extent()[1]
	case "depth":
		return i.extent()[2]
	case "array_size":
		return i.Layers
	case "channel_order":
		return int(i.Order)
	}
	return int(i.Type)
}
