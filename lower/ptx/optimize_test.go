package ptx_test

import (
	"math/bits"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/translator"
)

var unoptimized = translator.PTXOptions{Target: "sm_90", Tuning: translator.Tuning{NoOptimize: true}}

func TestTheOptimizerCanBeTurnedOff(t *testing.T) {
	input := compile(t, `constant int weights[4] = {3, 5, 7, 11};
		static int part(int x, int i) { return x / weights[i]; }
		kernel void k(global int *io) {
			int parts[4];
			for (int i = 0; i < 4; i++) parts[i] = part(io[i], i);
			io[0] = parts[0] + parts[1] + parts[2] + parts[3];
		}`, "-O2", "-Xclang", "-disable-llvm-passes")
	byBuildOption := translator.PTXOptions{Target: "sm_90", Tuning: translator.Tuning{BuildOptions: "-cl-opt-disable"}}
	slow := []string{"div.s32", "call", "bra", ".local", "weights"}
	for options, wanted := range map[translator.PTXOptions][]string{
		cuda: {"!div.s32", "!call", "!bra", "!.local", "!weights"}, unoptimized: slow, byBuildOption: slow,
	} {
		text, io := lower(t, input, options), []int32{-100, 101, -102, 103}
		mentions(t, string(text), wanted...)
		load(t, text).run("k", []int{1}, buffer(io))
		expect(t, "the sum", io[:1], -33+20-14+9)
	}
}

func TestTablesAreInTheConstantBankWhileItHasRoom(t *testing.T) {
	text := lower(t, compile(t, `constant int indexed[3] = {1, 2, 3}, passed[3] = {10, 20, 30};
		constant int large[10000] = {100, 200, 300}, beyond[10000] = {1000, 2000, 3000};
		__attribute__((noinline)) int at(constant int *table, int i) { return table[i]; }
		kernel void k(global int *io, constant int *given) {
			int i = *io;
			*io = indexed[i] + at(passed, i) + at(given, i) + large[i] + beyond[i];
		}`, "-O2"), cuda)
	spaces := map[string]int{}
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, ".b8 ") && strings.Contains(line, " = {") {
			spaces[strings.Fields(line)[0]]++
		}
	}
	expect(t, "the variables in .const and .global", []int{spaces[".const"], spaces[".global"]}, 2, 2)
	io := []int32{1}
	load(t, text).run("k", []int{1}, buffer(io), buffer([]int32{0, 50000}))
	expect(t, "the sum", io, 52222)
	assemble(t, text)
}

func TestBytesArePermuted(t *testing.T) {
	const x, y = 0x11223344, 0xa5b6c7d8
	text := lower(t, compile(t, `kernel void k(global uint *io) {
		uint x = io[0], y = io[1];
		io[0] = x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24;
		io[1] = x << 8 | y >> 24;
		io[2] = (x & 0xff) | (x >> 8 & 0xff0000);
		io[3] = (x & 0xff) | (y & 0xff00);
		io[4] = x << 8 | y >> 16;
		io[5] = (rotate(x, 8u) & 0x00ff00ff) | (rotate(y, 24u) & 0xff00ff00);
	}`, "-O2", "-Xclang", "-disable-llvm-passes"), cuda)
	io := []uint32{x, y, 0, 0, 0, 0}
	load(t, text).run("k", []int{1}, buffer(io))
	expect(t, "the words", io, 0x44332211, 0x223344a5, 0x00110044, 0x0000c744, 0x2233e5b6, 0xd833b611)
	expect(t, "the permutations", []int{strings.Count(string(text), "prmt")}, 4)
}

func TestLongRotations(t *testing.T) {
	const x = 0x0123456789abcdef
	text := lower(t, compile(t, "kernel void k(global ulong *io, ulong x) { size_t i = get_global_id(0); io[i] = x << i | x >> (64 - i); }", "-O0"), cuda)
	got, want := make([]uint64, 130), make([]uint64, 130)
	for i := range want {
		want[i] = bits.RotateLeft64(x, i)
	}
	load(t, text).run("k", []int{len(got)}, buffer(got), value[uint64](x))
	expect(t, "the rotations", got, want...)
	mentions(t, string(text), "shf.l.wrap")
}

func TestLibdeviceIsParsedOnce(t *testing.T) {
	options, content := cuda, must(os.ReadFile(libdevice(t)))
	options.Libdevice = filepath.Join(t.TempDir(), "libdevice.10.bc")
	input := module("declare float @_Z3sinf(float)\ndefine float @f(float %x) { %y = call float @_Z3sinf(float %x)  ret float %y }")
	must(0, os.WriteFile(options.Libdevice, content, 0o600))
	first, written := lower(t, input, options), must(os.Stat(options.Libdevice)).ModTime()

	must(0, os.WriteFile(options.Libdevice, make([]byte, len(content)), 0o600))
	must(0, os.Chtimes(options.Libdevice, written, written))
	expect(t, "the PTX from the remembered library", lower(t, input, options), first...)

	must(0, os.Truncate(options.Libdevice, 100))
	if _, err := translator.ToPTX(t.Context(), input, options); err == nil {
		t.Error("a library that has changed was not read again")
	}
}
