package translator

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/extension"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

const untypedPointers = "SPV_KHR_untyped_pointers"

// allowedExtensions applies a list of the form of [SPIRVOptions.Extensions] to none allowed, or to all. Its keys are as
// [extension.Name] gives them.
func allowedExtensions(list []string, fromAll bool) map[string]bool {
	allowed := map[string]bool{}
	if fromAll {
		list = slices.Concat(spirvmodule.Extensions(), list)
	}
	for _, entry := range list {
		name, forbidden := strings.CutPrefix(strings.TrimPrefix(entry, "+"), "-")
		_, inTable := extension.Find(name)
		_, known := spirvmodule.ExtensionByName(name)
		switch {
		case name == "all" && forbidden:
			clear(allowed)
		case name == "all":
			allowAll(allowed)
		case inTable || known:
			allowed[extension.Name(name)] = !forbidden
		default:
			badOption("unknown extension %q: write +SPV_KHR_linkonce_odr, say, or +all", name)
		}
	}
	for _, row := range extension.All() {
		if allowed[row.Name] && row.BuildsOn != "" {
			allowed[row.BuildsOn] = true
		}
	}
	return allowed
}

func allowAll(allowed map[string]bool) {
	for _, name := range spirvmodule.Extensions() {
		if row, found := extension.Find(name); !found || !row.OnlyByName {
			allowed[extension.Name(name)] = true
		}
	}
}
