package spaces_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
)

// inferred runs Infer on a body that may use %global and %local, which are cast to generic, and %any, which is not.
func inferred(t *testing.T, body string) *ir.Function {
	t.Helper()
	source := `declare void @llvm.memcpy.p4.p4.i64(gen, gen, i64, i1)
	define void @f(ptr addrspace(1) %g, ptr addrspace(3) %l, gen %any, i1 %c) {
	entry:
	  %global = addrspacecast ptr addrspace(1) %g to gen
	  %local = addrspacecast ptr addrspace(3) %l to gen
	` + body + "\nret void }"
	m, err := text.ParseCanonical(t.Context(), []byte(strings.ReplaceAll(source, "gen", "ptr addrspace(4)")))
	if err != nil {
		t.Fatal(err)
	}
	f := m.Lookup("f").Function()
	spaces.Infer(f)
	if err := m.Verify(t.Context(), ir.Canonical()); err != nil {
		t.Fatal(err)
	}
	return f
}

// operandSpaces lists the spaces of the pointer operands of each instruction of one kind.
func operandSpaces(f *ir.Function, op ir.Op) string {
	var found []ir.Space
	for v := range f.Instructions() {
		for _, arg := range v.Args {
			if v.Op == op && arg.Type.IsPointer() && arg.Op != ir.OpFunction {
				found = append(found, arg.Type.Space)
			}
		}
	}
	return fmt.Sprint(found)
}

func TestInfer(t *testing.T) {
	for name, c := range map[string]struct {
		body string
		op   ir.Op
		want string
	}{
		"a loop keeps one origin, and loses two": {`br label %loop
		loop:
		  %walking = phi gen [ %local, %entry ], [ %next, %loop ]
		  %changing = phi gen [ %global, %entry ], [ %next, %loop ]
		  %next = getelementptr i32, gen %walking, i64 1
		  store i8 0, gen %next
		  store i8 0, gen %changing
		  br i1 %c, label %loop, label %done
		done:`, ir.OpStore, "[3 4]"},
		"undef is anywhere, but null and a parameter are not": {`%defined = select i1 %c, gen %global, gen undef
		  %nullable = select i1 %c, gen %global, gen null
		  %unknown = select i1 %c, gen %global, gen %any
		  store i8 0, gen %defined
		  store i8 0, gen %nullable
		  store i8 0, gen %unknown`, ir.OpStore, "[1 4 4]"},
		"a stored pointer stays as it is": {"store gen %global, gen %local", ir.OpStore, "[4 3]"},
		"a copy":                          {"call void @llvm.memcpy.p4.p4.i64(gen %local, gen %global, i64 4, i1 false)", ir.OpCall, "[3 1]"},
		"an atomic":                       {"%r = builtin i32 OpAtomicIAdd elem(i32)(gen %local, i32 1, i32 0, i32 2)", ir.OpBuiltin, "[3]"},
		"a question about the space":      {"%r = builtin i32 OpGenericPtrMemSemantics(gen %local)", ir.OpBuiltin, "[4]"},
		"comparisons": {`%next = getelementptr i8, gen %local, i64 1
		  %a = icmp eq gen %local, %next
		  %b = icmp eq gen %local, %global
		  %n = icmp eq gen %local, null`, ir.OpICmp, "[3 3 4 4 4 4]"},
		"casts back": {`%same = addrspacecast gen %local to ptr addrspace(3)
		  %other = addrspacecast gen %local to ptr addrspace(1)
		  store ptr addrspace(3) %same, ptr addrspace(1) %other`, ir.OpAddrSpaceCast, "[3 4]"},
	} {
		if got := operandSpaces(inferred(t, c.body), c.op); got != c.want {
			t.Errorf("%s: the spaces are %s, not %s", name, got, c.want)
		}
	}
}
