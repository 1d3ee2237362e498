package ocl

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// synthesized are the C library's functions that LLVM makes calls of from code that calls nothing.
var synthesized = [...]string{"memcpy", "memmove", "memset", "memcmp", "bcmp", "strlen", "wcslen", "fmod", "fmodf"}

// mayBeInLibrary reports whether LLVM could know a name from C's or C++'s library. Its list grows with each release,
// so this rules out only what will never be on it: mangled names, but for those of operators such as new.
func mayBeInLibrary(name string) bool {
	rest, isMangled := strings.CutPrefix(name, "_Z")
	if isMangled {
		return rest != "" && rest[0] >= 'a' || strings.HasPrefix(rest, "St")
	}
	return name != "" && !strings.HasPrefix(name, "__spirv_") && !strings.Contains(name, ".")
}

// disownLibraryNames keeps LLVM from taking a function of the module, or of one that it is linked with, for the
// library's of the same name. SPIR-V has no library, so its abs may do anything.
func disownLibraryNames(m *ir.Module) {
	var named, defined []*ir.Function
	shadows := false
	for _, f := range m.Functions {
		if !f.IsDeclaration() {
			defined = append(defined, f)
		}
		if slices.Contains(synthesized[:], f.Name) && !f.IsDeclaration() {
			if f.Linkage.IsLocal() {
				f.SetName(m.UnusedName(f.Name + ".local"))
			} else {
				shadows = true
			}
		}
		if f.Kernel == nil && mayBeInLibrary(f.Name) && (!f.IsDeclaration() || recognize(f) == nil) {
			named = append(named, f)
		}
	}
	addAttribute(named, ir.Attribute{Name: "nobuiltin"})
	if shadows {
		addAttribute(defined, ir.Attribute{Name: "no-builtins", Quoted: true})
	}
}

// addAttribute gives each of the functions an attribute. Those that shared their attributes still do.
func addAttribute(functions []*ir.Function, attribute ir.Attribute) {
	marked := map[*ir.Attributes]*ir.Attributes{}
	for _, f := range functions {
		before := f.Attributes()
		if marked[before] == nil {
			marked[before] = &ir.Attributes{Func: before.OfFunc().With(attribute), Result: before.OfResult()}
			if before != nil {
				marked[before].Params = before.Params
			}
		}
		f.SetAttributes(marked[before])
	}
}

// keepDefinitions keeps LLVM from discarding a definition that only other modules use. SPIR-V's LinkOnceODR is exported,
// as LLVM's weak_odr is and its linkonce_odr is not.
func keepDefinitions(m *ir.Module) {
	keep := func(s *ir.Symbol) {
		if s.Linkage == ir.LinkOnceODR {
			s.Linkage = ir.WeakODR
		}
	}
	for _, f := range m.Functions {
		keep(&f.Symbol)
	}
	for _, g := range m.Globals {
		keep(&g.Symbol)
	}
}
