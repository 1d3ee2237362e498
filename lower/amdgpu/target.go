package amdgpu

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// processors are those of gfx9 to gfx12 that both LLVM and ROCm's libraries know.
const processors = "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx950 " +
	"gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 " +
	"gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201"

// Processors lists the names that [NewTarget] takes.
func Processors() []string { return strings.Fields(processors) }

// A Target is a processor and the size of its wavefronts.
type Target struct {
	processor string
	wavefront int
}

// NewTarget checks a processor's name and a wavefront size, for which 0 stands for the processor's own.
func NewTarget(processor string, wavefront int) (Target, error) {
	t := Target{processor, wavefront}
	switch {
	case !slices.Contains(Processors(), processor):
		return t, fault.New(fault.Option, "unknown AMDGPU target %q: use one of %s", processor, strings.Join(Processors(), ", "))
	case wavefront == 0 && t.isGeneration("gfx9"):
		t.wavefront = 64
	case wavefront == 0:
		t.wavefront = 32
	case wavefront != 32 && wavefront != 64:
		return t, fault.New(fault.Option, "a wavefront has 32 or 64 lanes, not %d", wavefront)
	case wavefront == 32 && t.isGeneration("gfx9"):
		return t, fault.New(fault.Option, "%s has only wavefronts of 64 lanes: those of 32 start with gfx10", processor)
	}
	return t, nil
}

func (t Target) isGeneration(prefix string) bool { return strings.HasPrefix(t.processor, prefix) }

// permutesWholeWavefront reports whether ds_bpermute reaches every lane. On gfx10 and gfx11 it stays within 32.
func (t Target) permutesWholeWavefront() bool {
	return t.wavefront == 32 || !t.isGeneration("gfx10") && !t.isGeneration("gfx11")
}
