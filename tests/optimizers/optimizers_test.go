package optimizers

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// example is a file of testdata.
type example string

// settings returns the rest of each comment that starts with a word.
func (e example) settings(word string) (values []string) {
	for _, match := range regexp.MustCompile(`(?m)^; `+word+`: (.*)$`).FindAllStringSubmatch(string(e), -1) {
		values = append(values, match[1])
	}
	return values
}

func (e example) translate(t *testing.T, input []byte) []byte {
	t.Helper()
	spirv, err := translator.ToSPIRV(irtest.Verifying(t), input, translator.SPIRVOptions{Extensions: e.settings("allow")})
	check(t, err)
	return spirv
}

func (e example) run(t *testing.T, platform string, spirv []byte) {
	t.Helper()
	program, context := load(t, platform, spirv)
	group := []int{1}
	for _, size := range e.settings("group") {
		group[0], _ = strconv.Atoi(size)
	}
	runs := e.settings("run")
	if len(runs) == 0 {
		t.Fatal("the example has no run")
	}
	for _, run := range runs {
		before, after, _ := strings.Cut(run, "->")
		words := make([]int32, len(strings.Fields(before)))
		for i, word := range strings.Fields(before) {
			number, err := strconv.ParseInt(word, 0, 64)
			check(t, err)
			words[i] = int32(number)
		}
		buffer, err := context.NewBuffer(host.Bytes(words...))
		check(t, err)
		_, err = program.Launch("k", host.Range{Global: group, Local: group}, buffer)
		check(t, err)
		check(t, buffer.Read(host.Bytes(words...)))
		if !slices.EqualFunc(words, strings.Fields(after), func(got int32, want string) bool { return want == "?" || want == strconv.Itoa(int(got)) }) {
			t.Errorf("%s gives %v for %s", platform, words, run)
		}
	}
}

func load(t *testing.T, platform string, spirv []byte) (*host.Program, *host.Context) {
	t.Helper()
	testtool.UseOpenCL(t)
	devices, err := host.Devices()
	check(t, err)
	at := slices.IndexFunc(devices, func(d *host.Device) bool { return d.Platform == platform })
	if at < 0 {
		t.Fatalf("%s is not among %v", platform, devices)
	}
	context, err := devices[at].Open()
	check(t, err)
	t.Cleanup(func() { check(t, context.Close()) })
	program, err := context.Load(t.Context(), spirv, host.LoadOptions{})
	check(t, err)
	return program, context
}

// TestExamples has Intel's runtime run our output, and PoCL what LLVM's newest optimizer makes of it.
func TestExamples(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.ll")
	check(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".ll"), func(t *testing.T) {
			source, err := os.ReadFile(path)
			check(t, err)
			e := example(source)
			spirv := e.translate(t, []byte("target triple = \"spir64\"\n"+strings.ReplaceAll(string(e), "gptr", "ptr addrspace(1)")))
			testtool.Validate(t, spirv)
			e.run(t, testtool.IntelPlatform, spirv)

			back, err := translator.ToLLVM(irtest.Verifying(t), spirv, translator.LLVMOptions{})
			check(t, err)
			e.run(t, testtool.PoCLPlatform, e.translate(t, testtool.Run(t, back, testtool.Program(t, "opt-22"), "-O2", "-force-vector-width=4", "-o", "-")))
		})
	}
}
