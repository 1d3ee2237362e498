package ocl

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// clangOverloads returns, by mangled name, how clang's header spells the result of each overload that SPIR-V can say.
func clangOverloads(t *testing.T, target string) map[string]string {
	t.Helper()
	dump := testtool.Run(t, nil, "clang-22", "-target", target, "-cl-std=CL3.0", "-cl-no-stdinc", "-include", "opencl-c.h",
		"-fsyntax-only", "-Xclang", "-ast-dump=json", "-x", "cl", "-")
	foreign := regexp.MustCompile(`amd_|arm_|intel_sub_group_(avc|ime)`)
	results := map[string]string{}
	for _, match := range regexp.MustCompile(`"mangledName": "(_Z\w+)",\s*"type": {[^}]*?"qualType": "([\w ]+) \(`).FindAllSubmatch(dump, -1) {
		if !foreign.Match(match[1]) {
			results[string(match[1])] = strings.Replace(string(match[2]), "unsigned ", "u", 1)
		}
	}
	if len(results) < 12000 {
		t.Fatalf("found only %d overloads", len(results))
	}
	return results
}

// typeInHeader returns the IR for a type that a builtin takes or returns by value.
func typeInHeader(m *ir.Module, name string) *ir.Type {
	if handle := handleOfSourceName(m.Types, name, spv.AccessQualifierReadOnly); handle != nil {
		return handle
	}
	keyword := strings.TrimRight(name, "0123456789")
	scalar := m.Types.I32 // an enumeration
	for kind := mangling.Bool; kind <= mangling.Double; kind++ {
		if kind.String() == keyword && kind.IsFloat() {
			scalar = m.Types.FloatOf(kind.Bits())
		} else if kind.String() == keyword {
			scalar = m.Types.Int(kind.Bits())
		}
	}
	switch lanes, _ := strconv.Atoi(name[len(keyword):]); {
	case name == "void" || name == "ndrange_t":
		return m.Types.Void
	case name == "size_t" || strings.HasSuffix(name, "intptr_t"):
		return m.SizeType()
	case lanes > 0:
		return m.Types.Vector(scalar, lanes)
	}
	return scalar
}

func signatureInHeader(m *ir.Module, name, result string) *ir.Type {
	signature, _ := mangling.Demangle(name)
	var params []*ir.Type
	if result == "ndrange_t" {
		params = append(params, m.Types.Pointer(ir.SpacePrivate))
	}
	for _, param := range signature.Params {
		if param.Pointer {
			params = append(params, m.Types.Pointer(ir.Space(param.Space)))
		} else if handle := handleOfMangled(m.Types, param, spv.AccessQualifierReadOnly); handle != nil {
			params = append(params, handle)
		} else {
			params = append(params, typeInHeader(m, param.String()))
		}
	}
	return m.Types.Func(typeInHeader(m, result), params, false)
}

func withHandlesAsPointers(m *ir.Module, signature *ir.Type) *ir.Type {
	types := append([]*ir.Type{signature.Elem}, signature.Fields...)
	for i, each := range types {
		if isHandle(each) {
			types[i] = m.Types.Pointer(spaceOfHandle(each))
		}
	}
	return m.Types.Func(types[0], types[1:], false)
}

// callEach returns a module with one function for each overload, which calls it.
func callEach(target string, overloads map[string]string) *ir.Module {
	m := ir.NewModule()
	m.SetTriple(target)
	for name, result := range overloads {
		callee := m.AddFunction(name, signatureInHeader(m, name, result))
		caller := m.AddFunction("call"+name, callee.Signature())
		b, args := ir.NewBuilder(caller), append([]*ir.Value(nil), caller.Params...)
		if strings.Contains(name, "clustered") {
			args[len(args)-1] = b.I32(4)
		}
		if call := b.Call(callee, args...); call.Type.IsVoid() {
			b.Return()
		} else {
			b.Return(call)
		}
	}
	return m
}

func TestEveryOverloadGoesAndComesBack(t *testing.T) {
	// The header has the _ui forms for read-only images, by mistake, and the plain ones for write-only images.
	mistaken := regexp.MustCompile(`block_write\w*ocl_image2d_ro`)
	for target, env := range map[string]Env{"spir64": CL20, "spir": CL12} {
		overloads := clangOverloads(t, target)
		m := callEach(target, overloads)
		mustPass(t, m, Canonicalize(irtest.Verifying(t), m))
		for _, f := range m.Functions {
			if f.IsDeclaration() {
				t.Errorf("%s: %s is not recognized", target, f.Name)
			}
		}
		mustPass(t, m, Expand(t.Context(), m, ExpandOptions{Env: env}))
		for _, f := range m.Functions {
			if !f.IsDeclaration() || mistaken.MatchString(f.Name) {
				continue
			} else if result, ok := overloads[f.Name]; !ok {
				t.Errorf("%s: clang does not declare %s", target, f.Name)
			} else if want := withHandlesAsPointers(m, signatureInHeader(m, f.Name, result)); f.Signature() != want {
				t.Errorf("%s: %s is declared as %v, not %v", target, f.Name, f.Signature(), want)
			}
		}
	}
}
