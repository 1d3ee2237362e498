package openclc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/spirvbridge/spirvbridge/ocl"
)

// keywords are the words of C99, of OpenCL C and of its compilers that no declaration can have as its name.
const keywords = " alignas alignof asm auto bool break case char complex const constant continue default defined do double else enum" +
	" extern false float for generic global goto half if imaginary inline int kernel local long main pipe printf private quad" +
	" read_only read_write register restrict return short signed sizeof static struct switch true typedef typeof uchar uint ulong" +
	" ulonglong uniform union unsigned ushort vec_step void volatile while write_only kernel_exec linux unix i386" +
	" NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF CHAR_BIT FP_ILOGB0 FP_ILOGBNAN MAX_WORK_DIM" +
	" CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX" +
	" M_E M_E_F M_E_H size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t queue_t ndrange_t clk_event_t reserve_id_t" +
	" clk_profiling_info kernel_enqueue_flags_t atomic_int atomic_uint atomic_long atomic_ulong atomic_half atomic_float" +
	" atomic_double atomic_flag atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t "

// standardPrefixes start the names of whole families of the language's macros, types and enumerants.
var standardPrefixes = [...]string{"__", "cl_khr_", "cl_ext_", "cl_intel_", "cl_amd_", "cl_nv_", "cl_arm_", "cl_clang_", "cl_mem_", "cles_",
	"CL_", "CLK_", "FLT_", "DBL_", "HALF_", "FP_FAST_", "ATOMIC_", "M_PI", "M_LN", "M_LOG", "M_SQRT", "M_1_PI", "M_2_", "memory_order", "memory_scope",
	"image1d_", "image2d_", "image3d_"}

// vendorPrefixes start names that some compiler's header may take.
var vendorPrefixes = [...]string{"_", "cl_", "clk_", "amd_", "arm_", "intel_", "qcom_", "img_", "pocl_", "POCL_", "LLVM_", "CLANG_", "IMG_"}

// ownCalls are the functions that the source may call although the table of builtins does not name them for it.
var ownCalls = [...]string{"select", "isordered", "isunordered", "islessgreater", "to_global", "to_local", "to_private", "enqueue_kernel"}

func hasPrefixAmong(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isIdentifier(name string) bool {
	for i := range len(name) {
		if !isNameByte(name[i]) {
			return false
		}
	}
	return name != "" && name[0] > '9'
}

// isNumberType reports whether name is a scalar or vector type, or one that is reserved for a longer vector or a matrix.
func isNumberType(name string) bool {
	switch strings.TrimPrefix(strings.TrimRight(name, "0123456789x"), "u") {
	case "bool", "char", "short", "int", "long", "longlong", "half", "float", "double", "quad":
		return true
	}
	return false
}

// isStandard reports whether the language gives an identifier a meaning that a declaration cannot hide.
func isStandard(name string) bool {
	for _, prefix := range [...]string{"as_", "convert_"} {
		rest, found := strings.CutPrefix(name, prefix)
		if target, _, _ := strings.Cut(rest, "_"); found && (isNumberType(target) || strings.HasSuffix(rest, "_t")) {
			return true
		}
	}
	isCKeyword := len(name) > 1 && name[0] == '_' && 'A' <= name[1] && name[1] < 'Z' // as _Bool is; _Z starts a mangled name
	return isCKeyword || isNumberType(name) || strings.Contains(keywords, " "+name+" ") || hasPrefixAmong(name, standardPrefixes[:]) ||
		slices.Contains(ownCalls[:], name) || strings.HasSuffix(name, "_pipe")
}

// mayBeTaken reports whether some compiler could have a macro or a type of this name.
func mayBeTaken(name string) bool {
	looksLikeMacro := len(name) > 2 && name == strings.ToUpper(name)
	return looksLikeMacro || strings.HasSuffix(name, "_t") || hasPrefixAmong(name, vendorPrefixes[:])
}

// maxName is as long as a name of our own choice gets.
const maxName = 60

// identifierFor makes an identifier of any text, which no compiler has a meaning for; or returns "".
func identifierFor(text string) string {
	var name []byte
	for i := 0; i < len(text) && len(name) < maxName; i++ {
		if c := text[i]; isNameByte(c) && c != '_' {
			name = append(name, c)
		} else if len(name) > 0 && name[len(name)-1] != '_' {
			name = append(name, '_')
		}
	}
	word := strings.TrimSuffix(string(name), "_")
	if word != "" && (word[0] <= '9' || isStandard(word) || mayBeTaken(word)) {
		return "m_" + word + "_"
	}
	return word
}

// plainName returns what a symbol was called in its source, with no parameters.
func plainName(symbol string) string {
	const longest = 1 << 12 // the demangler recurses
	if !strings.HasPrefix(symbol, "_Z") || len(symbol) > longest {
		return symbol
	}
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoRust, demangle.MaxLength(10))
}

// A scope gives out the names of the file, or of one function.
type scope struct {
	outer *scope
	taken map[string]bool
	// avoided are the names that scopes inside have or want, and that would hide one of this scope.
	avoided map[string]bool
	next    map[string]int // by stem, the last number tried
}

func newScope(outer *scope) *scope {
	return &scope{outer: outer, taken: map[string]bool{}, avoided: map[string]bool{}, next: map[string]int{}}
}

func (s *scope) isTaken(name string) bool {
	if s.outer == nil {
		return s.taken[name] || s.avoided[name] || ocl.IsBuiltinName(name)
	}
	return s.taken[name] || s.outer.taken[name]
}

// claim returns a free name that is as near to wanted as can be. If wanted says nothing, it numbers the stem.
func (s *scope) claim(wanted, stem string) string {
	name := identifierFor(wanted)
	if name != "" {
		stem = name + "_"
	}
	for name == "" || s.isTaken(name) {
		s.next[stem]++
		name = stem + strconv.Itoa(s.next[stem])
	}
	s.taken[name] = true
	if s.outer != nil {
		s.outer.avoided[name] = true
	}
	return name
}

// keep claims a name that belongs to a kernel's interface, and reports whether the language allows that.
func (s *scope) keep(name string) bool {
	if !isIdentifier(name) || isStandard(name) || s.taken[name] || s.outer != nil && s.outer.taken[name] {
		return false
	}
	s.taken[name] = true
	return true
}

// quote returns a string literal. It has only printable ASCII, and no trigraph.
func quote(text string) string {
	literal := []byte{'"'}
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			literal = append(literal, `\n`...)
		case c == '"' || c == '\\' || c == '?' && i > 0 && text[i-1] == '?':
			literal = append(literal, '\\', c)
		case c < ' ' || c > '~':
			literal = append(literal, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			literal = append(literal, c)
		}
	}
	return string(append(literal, '"'))
}
