package openclc

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maskBits is the width of the lanes in which a vector of booleans is kept, unless a comparison gave it another.
const maskBits = 32

// A typeUse is a type in one of the roles that need a definition of their own.
type typeUse struct {
	t     *ir.Type
	role  typeRole
	align uint64
}

type typeRole uint8

const (
	inMemory   typeRole = iota
	boxed               // an array in a struct, since C cannot assign arrays
	aliasing            // for an access that may meet memory of another type
	misaligned          // a struct that holds it at a lower alignment
)

// define returns the name of a type. The first time, it adds the definition that describe makes for that name.
func (u *unit) define(use typeUse, wanted func() string, describe func(name string) string) string {
	name, known := u.typeNames[use]
	if !known {
		name = u.names.claim(wanted(), "record")
		definition := describe(name) // which first defines the types that it needs
		u.typeNames[use] = name
		u.types.WriteString(definition)
	}
	return name
}

func vectorName(kind mangling.Kind, t *ir.Type) string {
	if t.IsVector() {
		return kind.String() + strconv.Itoa(t.Lanes())
	}
	return kind.String()
}

// integerName names the integers of this width that have as many lanes as shape.
func integerName(bits uint32, signed bool, shape *ir.Type) string {
	return vectorName(mangling.Integer(bits, signed), shape)
}

// kindOf returns the kind of a number's lanes. Without cl_khr_fp16, a half is kept as its bits.
func (u *unit) kindOf(t *ir.Type, signed bool) mangling.Kind {
	switch scalar := t.Scalar(); {
	case t.IsVector() && scalar.IsBool():
		return mangling.Integer(maskBits, true)
	case scalar.IsBool():
		return mangling.Bool
	case scalar.IsInt():
		return mangling.Integer(scalar.Bits, signed)
	case scalar.Brain:
		fault.Refuse("OpenCL C has no bfloat")
	case scalar.Bits == 64:
		u.need(doubles, "double")
		return mangling.Double
	case scalar.Bits == 32:
		return mangling.Float
	case u.has(halves):
		u.need(halves, "half")
		return mangling.Half
	}
	return mangling.UShort
}

func isNumeric(t *ir.Type) bool { return t.Scalar().IsInt() || t.Scalar().IsFloat() }

// hasSign reports whether t is made of integers, which C has both signed and unsigned.
func hasSign(t *ir.Type) bool { return t.Scalar().IsInt() && !t.Scalar().IsBool() }

// typeName names the type that t has in memory. Signed applies to integers, and to those that a pointer points to.
func (u *unit) typeName(t *ir.Type, signed bool) string {
	switch {
	case t.IsVoid():
		return "void"
	case isNumeric(t):
		return vectorName(u.kindOf(t, signed), t)
	case t.IsPointer():
		return u.pointerTo(u.pointeeName(t.Elem, signed), t.Space)
	case t.Kind == ir.KindArray:
		return u.define(typeUse{t: t}, func() string { return u.wordFor(t) }, func(name string) string {
			return "typedef " + u.declaration(t, name) + ";\n"
		})
	case t.Kind == ir.KindStruct:
		return u.define(typeUse{t: t}, func() string { return structWord(t) }, func(name string) string { return u.structDefinition(t, name) })
	}
	return u.handleName(t)
}

// valueName names the type of a variable that holds a value of type t.
func (u *unit) valueName(t *ir.Type, signed bool) string {
	if t.Kind != ir.KindArray {
		return u.typeName(t, signed)
	}
	return u.define(typeUse{t: t, role: boxed}, func() string { return u.wordFor(t) + "_value" }, func(name string) string {
		return "typedef struct {\n\t" + u.declaration(t, "e") + ";\n} " + name + ";\n"
	})
}

// declarator returns what stands before and after the name in a declaration: the element's type, and an array's lengths.
func (u *unit) declarator(t *ir.Type) (element, lengths string) {
	var text []byte
	for ; t.Kind == ir.KindArray; t = t.Elem {
		text = fmt.Appendf(text, "[%d]", t.Len)
	}
	return u.typeName(t, false), string(text)
}

func (u *unit) declaration(t *ir.Type, name string) string {
	element, lengths := u.declarator(t)
	return element + " " + name + lengths
}

// wordFor returns a short word from which to make the names of t's derived types.
func (u *unit) wordFor(t *ir.Type) string {
	if t.Kind == ir.KindArray {
		return u.wordFor(t.Elem) + "_x" + strconv.FormatUint(t.Len, 10)
	}
	return u.typeName(t, false)
}

func structWord(t *ir.Type) string {
	for _, tag := range [...]string{"struct.", "class.", "union."} {
		if name, found := strings.CutPrefix(t.Name, tag); found {
			return name
		}
	}
	return t.Name
}

// structDefinition leaves out the fields that have no size, which C lacks. OpenCL's own rules then give the layout.
func (u *unit) structDefinition(t *ir.Type, name string) string {
	var fields strings.Builder
	for i, field := range t.Fields {
		if isBarredFromStructs(field) { // it keeps its room, and is reached by a cast
			field = u.module.Types.Array(u.module.SizeType(), u.layout.Size(field)/u.layout.Size(u.module.SizeType()))
		}
		if !u.isEmpty(field) {
			fields.WriteString("\t" + u.declaration(field, fieldName(i)) + ";\n")
		}
	}
	if fields.Len() == 0 {
		fields.WriteString("\tuchar nothing;\n")
	}
	if t.Packed {
		return "typedef struct __attribute__((packed)) {\n" + fields.String() + "} " + name + ";\n"
	}
	return "typedef struct {\n" + fields.String() + "} " + name + ";\n"
}

// isBarredFromStructs reports whether t is a handle that OpenCL C allows in no struct, or an array of them.
func isBarredFromStructs(t *ir.Type) bool {
	for t.Kind == ir.KindArray {
		t = t.Elem
	}
	return isReference(t) || t.Is(ir.EventType)
}

func fieldName(index int) string { return "f" + strconv.Itoa(index) }

func (u *unit) isEmpty(t *ir.Type) bool { return t.IsAggregate() && u.layout.Size(t) == 0 }

// isAddressable reports whether C has a pointer to t that steps as the module's does.
func (u *unit) isAddressable(t *ir.Type) bool {
	switch t.Kind {
	case ir.KindInt, ir.KindFloat, ir.KindVector:
		return !t.Scalar().IsBool() && !t.Scalar().Brain
	case ir.KindPointer:
		return true
	case ir.KindArray, ir.KindStruct:
		return !t.Opaque && !u.isEmpty(t)
	}
	return t.Kind == ir.KindTarget && !isReference(t)
}

func (u *unit) pointeeName(t *ir.Type, signed bool) string {
	if !u.isAddressable(t) {
		return "uchar"
	}
	return u.typeName(t, signed && hasSign(t))
}

// spaceName returns the qualifier of an address space. The generic one has none.
func (u *unit) spaceName(space ir.Space) string {
	switch {
	case space == ir.SpaceGeneric:
		u.need(genericSpace, runTimeSpace)
		return ""
	case space.IsGlobal():
		return "global"
	case space == ir.SpaceConstant:
		return "constant"
	case space == ir.SpaceLocal:
		return "local"
	case space != ir.SpacePrivate:
		fault.Refuse("OpenCL C has no address space %d", space)
	}
	return "private"
}

// qualified puts a qualifier where it applies to a whole type, which for a pointer is at the end.
func qualified(qualifier, name string) string {
	switch {
	case qualifier == "":
		return name
	case strings.Contains(name, "*"):
		return name + " " + qualifier
	}
	return qualifier + " " + name
}

func (u *unit) pointerTo(pointee string, space ir.Space) string {
	return qualified(u.spaceName(space), pointee) + "*"
}

// aliasingName names a value's type for an access that is exempt from C's rules on aliasing.
func (u *unit) aliasingName(t *ir.Type) string {
	plain := u.valueName(t, false)
	return u.define(typeUse{t: t, role: aliasing}, func() string { return "any_" + plain }, func(name string) string {
		return "typedef " + plain + " __attribute__((may_alias)) " + name + ";\n"
	})
}

// misalignedName names a struct whose one member, v, is a value at this alignment.
func (u *unit) misalignedName(t *ir.Type, align uint64) string {
	member := u.aliasingName(t)
	wanted := func() string { return fmt.Sprintf("%s_at%d", u.valueName(t, false), align) }
	return u.define(typeUse{t, misaligned, align}, wanted, func(name string) string {
		return fmt.Sprintf("typedef struct __attribute__((packed, aligned(%d), may_alias)) {\n\t%s v;\n} %s;\n", align, member, name)
	})
}

// isReference reports whether t is a handle that only a parameter can hold.
func isReference(t *ir.Type) bool {
	return t.Is(ir.ImageType) || t.Is(ir.SamplerType) || t.Is(ir.SampledImageType) || t.Is(ir.PipeType)
}

func (u *unit) handleName(t *ir.Type) string {
	keyword := ocl.HandleKeyword(t)
	image, _ := t.Image()
	switch {
	case keyword == "":
		fault.Refuse("OpenCL C has no type for %s", t)
	case t.Is(ir.PipeType) || t.Is(ir.ReserveIDType):
		u.need(pipes, "a pipe")
	case t.Is(ir.QueueType) || t.Is(ir.DeviceEventType):
		u.need(deviceEnqueue, "device-side enqueue")
	case image.Access == spv.AccessQualifierReadWrite:
		u.need(readWriteImages, "an image that is both read and written")
	}
	if image.Depth {
		u.need(depthImages, "a depth image")
	}
	if image.Multisampled {
		u.need(multisampling, "a multisampled image")
	}
	if image.Dim == spv.Dim3D && image.Access != spv.AccessQualifierReadOnly {
		u.need(volumeWrites, "writing to a 3D image")
	}
	return keyword
}
