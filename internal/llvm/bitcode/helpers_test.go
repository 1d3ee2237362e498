package bitcode

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
)

func mustRead(t testing.TB, data []byte) *ir.Module {
	t.Helper()
	m, err := Read(t.Context(), data)
	if err == nil {
		err = m.Check(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustWrite(t testing.TB, m *ir.Module, version int) []byte {
	t.Helper()
	data, err := Write(t.Context(), m, Options{LLVMVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustParse(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := text.Parse(t.Context(), []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustPrint(t testing.TB, m *ir.Module, version int) string {
	t.Helper()
	printed, err := text.Print(t.Context(), m, text.Options{LLVMVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	return string(printed)
}

func isFault(err error, kind fault.Kind, message string) bool {
	found, ok := errors.AsType[*fault.Error](err)
	return ok && found.Kind == kind && strings.Contains(found.Message, message)
}

// firstDifference returns the first line in which two texts differ, or "".
func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			column := 0
			for column < min(len(gotLines[i]), len(wantLines[i])) && gotLines[i][column] == wantLines[i][column] {
				column++
			}
			from := max(column-100, 0)
			return fmt.Sprintf("line %d, from column %d:\n got %.250s\nwant %.250s", i+1, from+1, gotLines[i][from:], wantLines[i][from:])
		}
	}
	return ""
}

func expectSame(t testing.TB, got, want string) {
	t.Helper()
	if difference := firstDifference(got, want); difference != "" {
		t.Error(difference)
	}
}

// dropIntrinsicAttributes removes what LLVM replaces with its own whenever it reads a module.
func dropIntrinsicAttributes(m *ir.Module) *ir.Module {
	for _, f := range m.Functions {
		if f.Intrinsic != "" {
			f.SetAttributes(nil)
		}
	}
	return m
}
