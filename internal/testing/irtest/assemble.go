package irtest

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Assemble returns the binary of a module in the syntax of spirv-as.
func Assemble(t testing.TB, version spirvmodule.Version, text string) []byte {
	t.Helper()
	module, err := spirvmodule.Assemble([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	module.Version = version
	return module.Encode()
}
