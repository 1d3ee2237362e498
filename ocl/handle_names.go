package ocl

import (
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func isHandle(t *ir.Type) bool { return t.Kind == ir.KindTarget }

// cutAccess takes _ro, _wo or _rw from the end of a name.
func cutAccess(name string) (string, spv.AccessQualifier, bool) {
	for access, each := range handles.Access {
		if rest, ok := strings.CutSuffix(name, each.Suffix); ok {
			return rest, spv.AccessQualifier(access), true
		}
	}
	return name, spv.AccessQualifierReadOnly, false
}

// accessOfHandle returns the access qualifier of an image or a pipe.
func accessOfHandle(t *ir.Type) (spv.AccessQualifier, bool) {
	if image, ok := t.Image(); ok {
		return min(image.Access, spv.AccessQualifierReadWrite), true
	} else if t.Is(ir.PipeType) && len(t.Ints) == 1 {
		return min(spv.AccessQualifier(t.Ints[0]), spv.AccessQualifierReadWrite), true
	}
	return 0, false
}

// imageOfShape reads a name such as "image2d_array_depth", which SPIR 1.2 mangles without its underscores.
func imageOfShape(types *ir.Types, shape string, access spv.AccessQualifier) *ir.Type {
	rest, isImage := strings.CutPrefix(shape, "image")
	take := func(word string) (found bool) {
		rest, found = strings.CutPrefix(strings.TrimPrefix(rest, "_"), word)
		return found
	}
	image := ir.Image{Access: access}
	switch {
	case !isImage:
		return nil
	case take("1d"):
		if image.Dim = spv.Dim1D; take("buffer") {
			image.Dim = spv.DimBuffer
		}
	case take("2d"):
		image.Dim = spv.Dim2D
	case take("3d"):
		image.Dim = spv.Dim3D
	default:
		return nil
	}
	image.Arrayed = take("array")
	image.Multisampled = take("msaa")
	if image.Depth = take("depth"); rest != "" {
		return nil
	}
	return types.Image(image)
}

// handleOfSourceName returns the handle that OpenCL C calls "sampler_t" or "image2d_t", or nil.
func handleOfSourceName(types *ir.Types, name string, access spv.AccessQualifier) *ir.Type {
	for _, each := range handles.Plain {
		if name == each.Source {
			return types.Handle(each.Target)
		}
	}
	if shape, ok := strings.CutSuffix(name, "_t"); ok && shape == "pipe" {
		return types.Pipe(access)
	} else if ok {
		return imageOfShape(types, shape, access)
	}
	return nil
}

// handleOfStruct returns the handle that a pointer to the bodiless struct of this name stands for, or nil. SPIR 1.2's
// images and pipes, whose names lack their access, are left to [recoverHandles].
func handleOfStruct(types *ir.Types, name string) *ir.Type {
	family, rest, _ := strings.Cut(name, ".")
	base, parameters, _ := strings.Cut(rest, ".")
	switch family {
	case "opencl":
		shape, access, stated := cutAccess(strings.TrimSuffix(base, "_t"))
		if handle := handleOfSourceName(types, shape+"_t", access); handle != nil && (stated || len(handle.Ints) == 0) {
			return handle
		}
	case "intel":
		if shape, access, _ := cutAccess(strings.TrimSuffix(base, "_t")); shape == "buffer" {
			return types.Target(ir.BufferSurfaceType, nil, []uint32{uint32(access)})
		}
	case "spirv":
		parameters, _, _ = strings.Cut(parameters, ".") // a number that made the name unique
		return handleOfFriendlyName(types, base, parameters)
	}
	return nil
}

// handleOfFriendlyName reads a base such as "Image" with parameters such as "_void_1_0_0_0_0_0_0".
func handleOfFriendlyName(types *ir.Types, base, parameters string) *ir.Type {
	op, ok := ir.HandleOp(base)
	if !ok {
		return nil
	}
	var fields []*ir.Type
	var numbers []uint32
	for word := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == '_' }) {
		if number, err := strconv.ParseUint(word, 10, 32); err == nil {
			numbers = append(numbers, uint32(number))
		} else if field := typeOfKeyword(types, word); field != nil {
			fields = append(fields, field)
		} else {
			return nil
		}
	}
	if parameters == "" && (op == spv.OpTypeImage || op == spv.OpTypeSampledImage || op == spv.OpTypePipe) {
		return nil
	}
	return types.Target("spirv."+base, fields, numbers)
}

// friendlyNameOfHandle is the inverse of [handleOfFriendlyName].
func friendlyNameOfHandle(t *ir.Type) (base, parameters string) {
	for _, field := range t.Fields {
		parameters += "_" + keywordOfType(field, false)
	}
	for _, number := range t.Ints {
		parameters += "_" + strconv.FormatUint(uint64(number), 10)
	}
	return strings.TrimPrefix(t.Name, "spirv."), parameters
}

// handleOfMangled returns the handle that a parameter is, or nil. An image with no stated access gets the given one.
func handleOfMangled(types *ir.Types, t mangling.Type, access spv.AccessQualifier) *ir.Type {
	if friendly, ok := strings.CutPrefix(t.Name, friendlyPrefix); ok && t.Pointer {
		base, parameters, _ := strings.Cut(friendly, "_")
		return handleOfFriendlyName(types, base, parameters)
	} else if t.Pointer {
		return nil
	}
	for _, each := range handles.Plain {
		if t.Name == each.Mangled {
			return types.Handle(each.Target)
		}
	}
	name, ok := strings.CutPrefix(t.Name, "ocl_")
	if !ok {
		return nil
	}
	shape, stated, isStated := cutAccess(name)
	if isStated {
		access = stated
	}
	return imageOfShape(types, shape, access)
}

// spaceOfHandle returns the address space of the pointer that stands for a handle.
func spaceOfHandle(t *ir.Type) ir.Space {
	switch t.Name {
	case ir.SamplerType:
		return ir.SpaceConstant
	case ir.EventType, ir.DeviceEventType, ir.QueueType, ir.ReserveIDType:
		return ir.SpacePrivate
	}
	return ir.SpaceGlobal
}

// structOfHandle is the inverse of [handleOfStruct].
func structOfHandle(t *ir.Type, env Env) string {
	if shape := handles.Shape(t); shape != "" && env != SPVIR {
		if access, ok := accessOfHandle(t); ok {
			shape += handles.Access[access].Suffix
		}
		return "opencl." + shape + "_t"
	} else if _, parameters := friendlyNameOfHandle(t); parameters != "" {
		return t.Name + "." + parameters
	}
	return t.Name
}
