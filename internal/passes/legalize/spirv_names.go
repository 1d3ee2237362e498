package legalize

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// The functions of C's library whose calls LLVM folds, rewrites, or makes up. Those of math also come with an f or an l
// at the end. A kernel has no files, so those of stdio are left out.
const (
	libraryMath = " acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1 fabs fdim floor " +
		"fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p log2 logb modf nan nearbyint nextafter " +
		"pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc "
	libraryOthers = " abs labs llabs ffs ffsl ffsll fls flsl flsll isascii isdigit toascii htonl htons ntohl ntohs atof atoi atol atoll " +
		"bcmp bcopy bzero memccpy memchr memcmp memcpy memmove mempcpy memrchr memset stpcpy stpncpy strcasecmp strcat strchr " +
		"strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk " +
		"strrchr strspn strstr strtod strtof strtol strtoll strtoul strtoull wcslen sprintf snprintf putchar puts " +
		"aligned_alloc calloc free malloc memalign posix_memalign realloc valloc abort exit _Exit " +
		"_Znwm _Znam _Znwj _Znaj _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj "
)

// IsLibraryName reports whether a compiler may take a function of this name for libc's, whatever its body does.
func IsLibraryName(name string) bool {
	const shortest, longest = len("abs"), len("posix_memalign")
	if len(name) < shortest || len(name) > longest || strings.Contains(name, " ") {
		return false
	}
	last := len(name) - 1
	return strings.Contains(libraryOthers, " "+name+" ") || strings.Contains(libraryMath, " "+name+" ") ||
		(name[last] == 'f' || name[last] == 'l') && strings.Contains(libraryMath, " "+name[:last]+" ")
}

// shieldLibraryNames renames the module's own abs, strlen and the like. SPIR-V cannot say that they are not libc's, and a
// driver that is built on LLVM takes them for that. Other modules find the name on a function that calls the renamed one.
func shieldLibraryNames(_ context.Context, m *ir.Module) {
	var namesakes []*ir.Function
	for _, f := range m.Functions {
		if !f.IsDeclaration() && f.Kernel == nil && !f.Signature().Variadic && IsLibraryName(f.Name) {
			namesakes = append(namesakes, f)
		}
	}
	if namesakes == nil {
		return
	}
	called := map[*ir.Function]bool{}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op == ir.OpCall {
				called[v.Callee()] = true
			}
		}
	}
	for _, f := range slices.DeleteFunc(namesakes, func(f *ir.Function) bool { return !called[f] && !f.Linkage.IsLocal() }) {
		name, linkage := f.Name, f.Linkage
		f.SetName(m.UnusedName(name + ".own"))
		f.Linkage = ir.Internal
		m.Renumber()
		if !linkage.IsLocal() && linkage != ir.AvailableExternally {
			exported := m.AddFunction(name, f.Signature())
			exported.Linkage, exported.CallConv = linkage, f.CallConv
			exported.SetAttributes(f.Attributes())
			ir.NewBuilder(exported).Forward(f, exported.Params)
		}
	}
}
