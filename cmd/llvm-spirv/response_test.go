package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestResponseFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "inner", "\xff\xfe-\x00r\x00\r\x00\n\x00")
	write(t, "outer", "\ufeff-o 'two words.spv'\r\n@inner\t\"it's\" a\\ b")
	got, err := expandResponseFiles([]string{"first", "@outer", "@absent"})
	if want := []string{"first", "-o", "two words.spv", "-r", "it's", "a b", "@absent"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	write(t, "loop", "@loop @loop")
	if _, err := expandResponseFiles([]string{"@loop"}); err == nil || !strings.Contains(err.Error(), "names itself") {
		t.Errorf("got %v", err)
	}
}

func TestNewerFlags(t *testing.T) {
	inFolder(t)
	write(t, "flags", "k.ll --spirv-ext-inst=none --spirv-error-handling=ignore")
	command(t, "@flags")
	back := command(t, "-r -S k.spv -o - --spirv-addrspace-map=1:7 --spirv-function-program-addrspace=2")
	if !strings.Contains(back, "ptr addrspace(7)") || !strings.Contains(back, ") addrspace(2)") {
		t.Errorf("got %s", back)
	}
	for line, want := range map[string]int{
		"absent.ll": failed, "absent.ll --spirv-error-handling=abort": aborted, "k.ll --spirv-ext-inst=GLSL": failed,
		"-r k.spv --spirv-addrspace-map=10:0": failed, "-r k.spv --spirv-addrspace-map=1": failed,
		"-r k.spv --spirv-function-program-addrspace=16777216": failed,
	} {
		var said bytes.Buffer
		if got := run(strings.Fields("llvm-spirv "+line), nil, &said, &said); got != want || said.Len() == 0 {
			t.Errorf("%s: exit %d: %s", line, got, &said)
		}
	}
}
