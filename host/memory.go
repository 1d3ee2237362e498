package host

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"
)

// An Arg is a kernel argument: a [Value], a [*Memory], a [Local], a [Sampler] or the result of [Context.DefaultQueue].
// A nil Arg is a null global or constant pointer.
type Arg interface{ describe() string }

// A Value is a scalar, vector or struct passed by value, laid out as OpenCL C lays it out: a float3 takes 16 bytes.
type Value []byte

// A Local is the number of bytes of local memory that each work-group gets for a local pointer.
type Local int

// A Sampler says how a kernel reads an image.
type Sampler struct {
	Normalized bool   // coordinates run from 0 to 1
	Linear     bool   // interpolate between pixels, rather than take the nearest
	Addressing string // "NONE" (or ""), "CLAMP_TO_EDGE", "CLAMP", "REPEAT" or "MIRRORED_REPEAT"
}

type deviceQueue handle

// Memory is a buffer, an image or a pipe on a device.
type Memory struct {
	resource *resource
	kind     memoryKind
	size     int
	image    Image
}

type memoryKind string

const (
	memoryBuffer memoryKind = "a buffer"
	memoryImage  memoryKind = "an image"
	memoryPipe   memoryKind = "a pipe"
)

func (v Value) describe() string     { return fmt.Sprintf("a value of %d bytes", len(v)) }
func (Local) describe() string       { return "local memory" }
func (Sampler) describe() string     { return "a sampler" }
func (deviceQueue) describe() string { return "a queue" }

func (m *Memory) describe() string {
	if m.image.Access != "" {
		return "an image that is " + m.image.Access
	}
	return string(m.kind)
}

// Bytes returns the memory of numbers without copying it, so Bytes(slice...) can be read into as well as written from.
func Bytes[T ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64](numbers ...T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(T(0))))
}

// NewBuffer makes a buffer that holds a copy of data.
func (c *Context) NewBuffer(data []byte) (*Memory, error) {
	if c.driver == nil {
		return nil, errClosed
	}
	if len(data) == 0 {
		return nil, errors.New("a buffer cannot be empty")
	}
	h, err := c.driver.newBuffer(len(data))
	if err != nil {
		return nil, fmt.Errorf("a buffer of %d bytes: %w", len(data), err)
	}
	return c.fill(&Memory{kind: memoryBuffer, size: len(data)}, h, data)
}

func (c *Context) fill(m *Memory, h handle, data []byte) (*Memory, error) {
	m.resource = c.own(h, c.driver.releaseMemory)
	if err := m.Write(data); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Image is the shape and pixel format of an image. The sizes that are not zero give its type: Width and Height make an
// image2d_t, Width and Layers an image1d_array_t, and so on.
type Image struct {
	Width, Height, Depth, Layers int
	// Order and Type are OpenCL's channel order and channel type without "CL_", such as "RGBA" and "UNORM_INT8".
	Order, Type string
	// Access is what kernels do with it: "read_only", "write_only" or "read_write", as in [translator.Param]. Devices have
	// more formats for one than for both. Empty asks for both, or for reading if the format allows no more.
	Access string
}

// extent returns the size along each of the three coordinates, of which the last in use may pick a layer.
func (i Image) extent() [3]uintptr {
	extent, used := [3]uintptr{1, 1, 1}, 0
	for _, size := range [...]int{i.Width, i.Height, i.Depth, i.Layers} {
		if size != 0 {
			extent[used] = uintptr(size)
			used++
		}
	}
	return extent
}

// NewImage makes an image that holds a copy of pixels, which has no padding between rows.
func (c *Context) NewImage(image Image, pixels []byte) (*Memory, error) {
	driver, err := c.openCL("images", featureImages)
	if err != nil {
		return nil, err
	}
	if image.Width < 1 || min(image.Height, image.Depth, image.Layers) < 0 || image.Depth > 0 && (image.Height == 0 || image.Layers > 0) {
		return nil, fmt.Errorf("no type of image has the sizes %+v", image)
	}
	h, pixelSize, err := driver.newImage(image)
	if err != nil && image.Access == "" {
		image.Access = "read_only"
		h, pixelSize, err = driver.newImage(image)
	}
	if err != nil {
		return nil, err
	}
	extent := image.extent()
	return c.fill(&Memory{kind: memoryImage, size: pixelSize * int(extent[0]*extent[1]*extent[2]), image: image}, h, pixels)
}

// NewPipe makes an empty pipe with room for a number of packets, each of packetSize bytes.
func (c *Context) NewPipe(packetSize, packets int) (*Memory, error) {
	driver, err := c.openCL("pipes", featurePipes)
	if err != nil {
		return nil, err
	}
	if min(packetSize, packets) < 1 || max(packetSize, packets) > math.MaxInt32 {
		return nil, fmt.Errorf("a pipe cannot hold %d packets of %d bytes", packets, packetSize)
	}
	h, err := driver.newPipe(packetSize, packets)
	if err != nil {
		return nil, err
	}
	return &Memory{resource: c.own(h, driver.releaseMemory), kind: memoryPipe}, nil
}

// Read copies the start of a buffer, or a whole image, into data.
func (m *Memory) Read(data []byte) error { return m.transfer(data, false) }

// Write copies data over the start of a buffer, or over a whole image.
func (m *Memory) Write(data []byte) error { return m.transfer(data, true) }

func (m *Memory) transfer(data []byte, toDevice bool) error {
	switch {
	case m.resource.closed():
		return errClosed
	case m.kind == memoryPipe:
		return errors.New("only kernels can read and write a pipe")
	case len(data) > m.size || m.kind == memoryImage && len(data) != m.size:
		return fmt.Errorf("%d bytes do not match %s of %d bytes", len(data), m.kind, m.size)
	case len(data) == 0:
		return nil
	}
	return m.resource.context.driver.transfer(m, data, toDevice)
}

// Close releases the memory.
func (m *Memory) Close() error { return m.resource.close() }

// enumerant returns the value of one of a run of OpenCL constants that starts at first.
func enumerant(what, name string, first uint32, names string) (uint32, error) {
	for i, known := range strings.Fields(names) {
		if known == name {
			return first + uint32(i), nil
		}
	}
	return 0, fmt.Errorf("unknown %s %q: use one of %s", what, name, names)
}
