package ocl

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A handleClaim says that a parameter or a result, whose type is a pointer or an i32, is really a handle.
type handleClaim struct {
	function *ir.Function
	position int // of the parameter, or claimResult
	handle   *ir.Type
}

const claimResult = -1

// mayBeHandle reports whether source form may use t for a handle: SPIR 1.2's samplers are integers.
func mayBeHandle(t, handle *ir.Type) bool {
	return t.IsPointer() || t.IsInt() && t.Bits == 32 && handle.Is(ir.SamplerType)
}

// handleClaims returns what a module's names and metadata say of handles that its types hide, the surest first.
func handleClaims(m *ir.Module) []handleClaim {
	var claims []handleClaim
	var f *ir.Function
	claim := func(position int, handle *ir.Type) {
		t := f.Result()
		if position >= len(f.Params) || handle == nil {
			return
		} else if position != claimResult {
			t = f.Params[position].Type
		}
		// Before OpenCL C 2.0, a program may call its own struct queue_t.
		if mayBeHandle(t, handle) && (position == claimResult || !f.Attributes().OfParam(position).Has("byval")) {
			claims = append(claims, handleClaim{f, position, handle})
		}
	}
	for _, f = range m.Functions {
		claimsOfMetadata(f, claim)
	}
	for _, f = range m.Functions {
		claimsOfName(f, claim)
	}
	return claims
}

func claimsOfMetadata(f *ir.Function, claim func(position int, handle *ir.Type)) {
	names := f.Attached(argBaseType)
	if names == nil {
		names = f.Attached(argType)
	}
	for i, name := range names.Elements() {
		access := spv.AccessQualifierReadOnly
		for value, each := range handles.Access {
			if f.Attached(argAccess).Op(i).AsString() == each.Keyword {
				access = spv.AccessQualifier(value)
			}
		}
		if strings.Contains(f.Attached(argQualifiers).Op(i).AsString(), "pipe") {
			claim(i, f.Module.Types.Pipe(access))
		} else {
			claim(i, handleOfSourceName(f.Module.Types, strings.TrimPrefix(name.AsString(), "opencl."), access))
		}
	}
}

// kindsOfHandle counts the different kinds of handle among parameters.
func kindsOfHandle(params []*ir.Value) int {
	var kinds []string
	for _, param := range params {
		if isHandle(param.Type) && !slices.Contains(kinds, param.Type.Name) {
			kinds = append(kinds, param.Type.Name)
		}
	}
	return len(kinds)
}

func claimsOfName(f *ir.Function, claim func(position int, handle *ir.Type)) {
	if !f.IsDeclaration() && !strings.Contains(f.Name, "ocl_") && !strings.Contains(f.Name, friendlyPrefix) {
		return
	}
	types, name := f.Module.Types, plainName(f)
	if f.IsDeclaration() {
		claimsOfBuiltin(types, name, len(f.Params), claim)
	}
	if _, result, named := strings.Cut(name, "_R"+handlePostfix); named && f.IsDeclaration() {
		claim(claimResult, handleOfMangled(types, mangling.Type{Name: strings.TrimLeft(result, "0123456789"), Pointer: true}, spv.AccessQualifierReadOnly))
	}
	if name == "__spirv_Image" && len(f.Params) == 1 && f.Params[0].Type.Is(ir.SampledImageType) {
		claim(claimResult, types.Target(ir.ImageType, f.Params[0].Type.Fields, f.Params[0].Type.Ints))
	}
	// Demangling costs too much for the many names that hold no handle, or only those that the types show.
	rest := strings.Replace(f.Name, name, "", 1)
	if strings.Count(rest, "ocl_")+strings.Count(rest, friendlyPrefix) <= kindsOfHandle(f.Params) ||
		!slices.ContainsFunc(f.Params, func(param *ir.Value) bool { return param.Type.IsPointer() || param.Type == types.I32 }) {
		return
	}
	access := spv.AccessQualifierReadOnly
	if strings.HasPrefix(name, "write_image") {
		access = spv.AccessQualifierWriteOnly
	}
	forms := friendlySignature(name)
	for i, param := range mangledParams(f) {
		// The Khronos translator abbreviates a second pointer to events as if it were an event.
		if form := forms.Operand(i); form != ir.SomeEvents && form != ir.SomeDeviceEvents {
			claim(i, handleOfMangled(types, param, access))
		}
	}
}

// claimsOfBuiltin gives what a mangled name does not: results, and the parameters of the builtins that are not mangled.
func claimsOfBuiltin(types *ir.Types, name string, params int, claim func(position int, handle *ir.Type)) {
	has := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case strings.HasPrefix(name, "async_work_group_"):
		claim(claimResult, types.Handle(ir.EventType))
		claim(params-1, types.Handle(ir.EventType))
	case name == "__translate_sampler_initializer":
		claim(claimResult, types.Handle(ir.SamplerType))
	case name == "get_default_queue":
		claim(claimResult, types.Handle(ir.QueueType))
	case name == "create_user_event":
		claim(claimResult, types.Handle(ir.DeviceEventType))
	case strings.HasPrefix(name, "__enqueue_kernel_"):
		claim(0, types.Handle(ir.QueueType))
	case strings.HasPrefix(name, "__spirv_CreatePipeFromPipeStorage"):
		claim(claimResult, types.Pipe(accessIf(has("_write"))))
	case strings.HasPrefix(name, friendlyPrefix):
		switch gives := friendlySignature(name).Gives; gives {
		case ir.AnEvent: // an async copy, which takes one too
			claim(claimResult, types.Handle(ir.EventType))
			claim(slices.Index(friendlySignature(name).Takes, ir.AnEvent), types.Handle(ir.EventType))
		case ir.ASampler, ir.AQueue, ir.ADeviceEvent, ir.APipeStorage, ir.AReserveID:
			claim(claimResult, types.Handle(gives.Handle()))
		}
	case strings.HasPrefix(name, "__get_pipe_"):
		claim(0, types.Pipe(accessIf(has("_wo"))))
	case isPipeTransfer(name):
		claim(0, types.Pipe(accessIf(has("_write_pipe"))))
		if has("_reserve_") {
			claim(claimResult, types.Handle(ir.ReserveIDType))
		} else if has("_commit_") || has("_pipe_4") {
			claim(1, types.Handle(ir.ReserveIDType))
		}
	}
}

// isPipeTransfer reports whether clang gives this name to a read, a write, a reservation or a commit on a pipe.
func isPipeTransfer(name string) bool {
	name, isReserved := strings.CutPrefix(name, "__")
	for _, optional := range [...]string{"work_group_", "sub_group_", "reserve_", "commit_"} {
		name = strings.TrimPrefix(name, optional)
	}
	return isReserved && (strings.HasPrefix(name, "read_pipe") || strings.HasPrefix(name, "write_pipe"))
}

func accessIf(writes bool) spv.AccessQualifier {
	if writes {
		return spv.AccessQualifierWriteOnly
	}
	return spv.AccessQualifierReadOnly
}

// plainName returns a function's name without its mangling, or a number that made it unique.
func plainName(f *ir.Function) string {
	if name, ok := mangling.BaseName(f.Name); ok {
		return name
	}
	name, _, _ := strings.Cut(f.Name, ".")
	if bare := strings.TrimLeft(strings.TrimPrefix(name, "_Z"), "0123456789"); strings.HasPrefix(bare, friendlyPrefix) && name == "_Z"+sourceName(bare) {
		return bare // mangled with no parameters, which the Khronos translator takes
	}
	return name
}

// mangledParams returns what f's name says of each of its parameters, or nil.
func mangledParams(f *ir.Function) []mangling.Type {
	signature, _ := mangling.Demangle(f.Name)
	if hasStructResult(f) && len(signature.Params) == len(f.Params)-1 {
		return append([]mangling.Type{{Kind: mangling.Other, Pointer: true}}, signature.Params...)
	} else if len(signature.Params) != len(f.Params) {
		return nil
	}
	return signature.Params
}

// hasStructResult reports whether f returns its result through its first parameter.
func hasStructResult(f *ir.Function) bool {
	attribute := f.Attributes().OfParam(0).Find("sret")
	return attribute != nil && attribute.Type != nil && len(f.Params) > 0
}
