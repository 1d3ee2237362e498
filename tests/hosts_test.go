package tests

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// BenchmarkHosts compares the libraries, under Go's default collector, with the command, which tunes it. Each ratio is
// of the median times for one module, or for several at once. Give it -files, and a count such as -benchtime 15x.
func BenchmarkHosts(b *testing.B) {
	folder := b.TempDir()
	command, cProgram := filepath.Join(folder, "llvm-spirv"), filepath.Join(folder, "timed")
	testtool.Run(b, nil, "go", "build", "-o", command, "../cmd/llvm-spirv")
	testtool.Run(b, nil, "gcc", "-pthread", "-I../capi", "-o", cProgram, "testdata/timed.c", testtool.Library(b))
	for path, input := range chosenFiles(b) {
		flag := "--spirv-ext=+all"
		translate := func() ([]byte, error) {
			return translator.ToSPIRV(b.Context(), input, translator.SPIRVOptions{Extensions: []string{"+all"}})
		}
		if spirvmodule.IsBinary(input) {
			flag = "-r"
			translate = func() ([]byte, error) { return translator.ToLLVM(b.Context(), input, translator.LLVMOptions{}) }
		}
		for _, width := range []int{1, 8} {
			b.Run(fmt.Sprintf("%s/%d at once", filepath.Base(path), width), func(b *testing.B) {
				var byCommand, byGo, byC []time.Duration
				for b.Loop() {
					byCommand = append(byCommand, atOnce(b, width, func(i int) error {
						return exec.Command(command, flag, path, "-o", filepath.Join(folder, strconv.Itoa(i))).Run()
					}))
					byGo = append(byGo, atOnce(b, width, func(int) error {
						_, err := translate()
						return err
					}))
				}
				for line := range strings.FieldsSeq(string(testtool.Run(b, nil, cProgram, path, strconv.Itoa(width), strconv.Itoa(b.N)))) {
					nanoseconds, _ := strconv.Atoi(line)
					byC = append(byC, time.Duration(nanoseconds))
				}
				b.ReportMetric(median(byCommand), "ns/op")
				b.ReportMetric(median(byGo)/median(byCommand), "translator-ratio")
				b.ReportMetric(median(byC)/median(byCommand), "C-ratio")
			})
		}
	}
}

// atOnce times several pieces of work together.
func atOnce(b *testing.B, width int, work func(i int) error) time.Duration {
	var running sync.WaitGroup
	start := time.Now()
	for i := range width {
		running.Go(func() {
			if err := work(i); err != nil {
				b.Error(err)
			}
		})
	}
	running.Wait()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2])
}
