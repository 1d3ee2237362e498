package advice

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

func TestOnlyFlagsThatTheCommandHas(t *testing.T) {
	either := fmt.Errorf("k.ll: %w", &translator.Error{Message: "no", Missing: translator.Missing{Version: spirvmodule.Version16, Extension: "SPV_X"}})
	for _, c := range []struct {
		err   error
		flags []string
		want  string
	}{
		{either, nil, "k.ll: no"},
		{either, []string{"spirv-ext", "clang"}, "k.ll: no: allow it with --spirv-ext=+SPV_X"},
		{either, []string{"spirv-ext", "spirv-max-version"}, "k.ll: no: use --spirv-max-version=1.6, or allow it with --spirv-ext=+SPV_X"},
		{fault.NoTool(fault.Clang, "install it"), []string{"clang", "libdevice"}, "install it, or name one with --clang"},
		{fault.New(fault.Invalid, "damaged"), []string{"clang", "spirv-ext", "r"}, "damaged"},
	} {
		got := Add(c.err, func(name string) bool { return slices.Contains(c.flags, name) })
		if got.Error() != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
