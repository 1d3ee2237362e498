package expand_test

// The values that the expansions of builtins compute are checked in package ptx, on its interpreter.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func parse(t *testing.T, source string) *ir.Function {
	t.Helper()
	m, err := text.Parse(t.Context(), []byte("target triple = \"spir64\"\n"+source))
	if err != nil {
		t.Fatal(err)
	}
	return m.Lookup("f").Function()
}

func TestTheTargetIsAskedForVectorsThenLanesThenFloat(t *testing.T) {
	f := parse(t, "define void @f(<2 x half> %x) { ret void }")
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value { b.Std(spv.OpenCLStdHalfSin, f.Params[0]); return v })
	var asked []string
	err := fault.Catch(func() {
		expand.Builtins(f, expand.Target{Name: "this", Lower: func(_ *expand.Expander, v *ir.Value) *ir.Value {
			asked = append(asked, v.Builtin().Std.String()+" "+v.Type.String())
			return nil
		}})
	})
	got := fmt.Sprint(asked, err)
	if want := "[half_sin <2 x half> half_sin half half_sin float sin float] OpenCL.std half_sin (of type <2 x half>) is not supported for this"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestMemcpy(t *testing.T) {
	for _, size := range []int{1, 7, 16, 31, 600} {
		for _, length := range []string{fmt.Sprint(size), "%n"} {
			f := parse(t, `declare void @llvm.memcpy.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
			define void @f(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %n) {
			  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 16 %to, ptr addrspace(1) align 8 %from, i32 `+length+`, i1 false)
			  ret void }`)
			f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
				if v.Op != ir.OpCall {
					return v
				}
				expand.Memcpy(b, v)
				return nil
			})
			machine, from, to := eval.New(f.Module), []byte(strings.Repeat("0123456789a", 60)), make([]byte, size+1)
			_, err := machine.Call("f", machine.Buffer(to), machine.Buffer(from), eval.Uint(uint64(size)))
			if err != nil || string(to) != string(from[:size])+"\x00" {
				t.Errorf("%d bytes, given as %s: %q, %v", size, length, to, err)
			}
		}
	}
}

func TestSplitPrintf(t *testing.T) {
	for format, want := range map[string]string{
		"a%%%-4v2hhx!": "a%%%-4x i32|,%-4x i32|!|",
		"%v2ld":        "%lld i64|,%lld i64|",
		"":             "|",
		"%v3d":         `printf has no argument that suits "%v3d"`,
		"%v2f":         "printf cannot convert i8 with %f",
		"%n":           `OpenCL's printf has no conversion "%n"`,
		"%5":           `OpenCL's printf has no conversion "%5"`,
	} {
		f := parse(t, fmt.Sprintf(`@s = addrspace(2) constant [%d x i8] c"%s\00"
		define void @f(<2 x i8> %%x) { ret void }`, len(format)+1, format))
		b, got := ir.NewBuilder(f), ""
		if err := fault.Catch(func() {
			for _, part := range expand.SplitPrintf(b, b.Std(spv.OpenCLStdPrintf, f.Module.Lookup("s"), f.Params[0])) {
				if got += part.Format; part.Arg != nil {
					got += " " + part.Arg.Type.String()
				}
				got += "|"
			}
		}); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", format, got, want)
		}
	}
}
