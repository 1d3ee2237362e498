package pointers

import (
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestInfer(t *testing.T) {
	for _, c := range []struct {
		name, source string
		casts        int
		want         []string
	}{
		{"no evidence", `define void @f(ptr %p) { ret void }`, 0, []string{"@f(i8* %p)"}},
		{"indexing beats an access", `
			define i16 @f(ptr %p) {
			  %x = load i16, ptr %p
			  %q = getelementptr {i16, float}, ptr %p, i32 0, i32 1
			  ret i16 %x }`, 1, []string{"@f({ i16, float }* %p)"}},
		{"a byte offset is weak", `
			define float @f(ptr %p) {
			  %q = getelementptr i8, ptr %p, i64 12
			  %x = load float, ptr %q
			  ret float %x }`, 0, []string{"@f(float* %p)", "getelementptr float, float* %p, i32 3"}},
		{"byte offsets become indices", `
			%s = type {i8, [3 x i32], <2 x i16>}
			define void @f(ptr byval(%s) %p) {
			  %element = getelementptr inbounds i8, ptr %p, i64 12
			  store i32 0, ptr %element
			  %next = getelementptr i8, ptr %p, i64 36
			  %back = getelementptr inbounds i8, ptr %p, i64 -16
			  ret void }`, 0, []string{"inbounds %s, %s* %p, i32 0, i32 1, i32 2", "%s* %p, i32 1, i32 2\n", "getelementptr %s, %s* %p, i32 -1, i32 1, i32 0"}},
		{"byte offsets that start no member stay", `
			%s = type {i8, [3 x i32], <2 x i16>, [1 x i8]}
			define void @f(ptr byval(%s) %p, ptr byval({ptr, i32}) %q) {
			  %padding = getelementptr i8, ptr %p, i64 1
			  %inside = getelementptr i8, ptr %p, i64 6
			  %lane = getelementptr i8, ptr %p, i64 18
			  %past = getelementptr i8, ptr %p, i64 22
			  %afterPointer = getelementptr i8, ptr %q, i64 8
			  ret void }`, 5, nil},
		{"through a variable and a call", `
			define internal double @g(ptr %q) {
			  %x = load double, ptr %q
			  ret double %x }
			define double @f(ptr %p) {
			  %cell = alloca ptr
			  store ptr %p, ptr %cell
			  %again = load ptr, ptr %cell
			  %x = call double @g(ptr %again)
			  ret double %x }`, 0, []string{"@f(double* %p)", "alloca double*"}},
		{"a conflict on two edges from one block", `
			@a = global i32 0
			@b = global float 0.0
			define i32 @f(i32 %n) {
			top:
			  switch i32 %n, label %else [i32 1, label %join  i32 2, label %join]
			else:
			  br label %join
			join:
			  %p = phi ptr [@b, %top], [@b, %top], [@a, %else]
			  %x = load i32, ptr %p
			  ret i32 %x }`, 2, []string{"phi float*"}},
		{"a list that points to itself", `
			%node = type {ptr, i32}
			@last = global %node zeroinitializer
			@first = global %node {ptr @last, i32 1}
			define ptr @next(ptr %n) {
			  %at = getelementptr %node, ptr %n, i32 0, i32 0
			  %next = load ptr, ptr %at
			  store ptr %next, ptr %next
			  ret ptr %next }`, -1, []string{"%node = type { i8*, i32 }", "i8* bitcast (%node* @last to i8*)"}},
		{"byval and intrinsics", `
			declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
			define void @f(ptr byval([4 x i32]) %from, ptr %to) {
			  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
			  ret void }`, 1, []string{"[4 x i32]* byval([4 x i32]) %from", "@llvm.memcpy.p0i8.p0i8.i64(i8* %to"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := text.Parse(t.Context(), []byte(c.source))
			if err == nil {
				err = Infer(t.Context(), m, ForLLVM)
			}
			if err == nil {
				err = m.Check(t.Context())
			}
			if err != nil {
				t.Fatal(err)
			}
			printed, err := text.Print(t.Context(), m, text.Options{LLVMVersion: 14})
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range c.want {
				if !strings.Contains(string(printed), want) {
					t.Errorf("no %q in\n%s", want, printed)
				}
			}
			if casts := strings.Count(string(printed), "= bitcast"); casts != c.casts && c.casts >= 0 {
				t.Errorf("%d casts, want %d, in\n%s", casts, c.casts, printed)
			}
			testtool.Judge(t, printed, "llvm-as-14", "-o", "-")
		})
	}
}
