package openclc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/ocl"
)

// keywords are the words of C99, of OpenCL C and of its compilers that no declaration can have as its name, and the macros
// that the source itself uses.
const keywords = " asm auto bool break case char const constant continue default defined do double else enum extern false float for" +
	" generic global goto half if inline int kernel local long main pipe printf private read_only read_write register restrict" +
	" return short signed sizeof static struct switch true typedef typeof union unsigned vec_step void volatile while write_only" +
	" INFINITY INT_MIN LONG_MIN size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t queue_t ndrange_t clk_event_t reserve_id_t" +
	" cl_mem_fence_flags clk_profiling_info kernel_enqueue_flags_t atomic_int atomic_uint atomic_long atomic_ulong atomic_half" +
	" atomic_float atomic_double atomic_flag atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t" +
	" to_global to_local to_private read_pipe write_pipe enqueue_kernel get_pipe_num_packets get_pipe_max_packets" +
	" get_kernel_work_group_size get_kernel_preferred_work_group_size_multiple get_kernel_max_sub_group_size_for_ndrange" +
	" get_kernel_sub_group_count_for_ndrange "

// doubtfulWords are reserved by the specification, or are macros of some compilers, but others take them as names.
const doubtfulWords = " alignas alignof complex imaginary quad ulonglong uniform kernel_exec linux unix i386 "

// standardPrefixes start the names of whole families of the language's enumerants, and of its compilers' own functions.
var standardPrefixes = [...]string{"CLK_", "memory_order", "memory_scope", "__builtin", "__atomic_", "__sync_", "__opencl_", "__has_", "__is_"}

// vendorPrefixes start names that some compiler's header may take.
var vendorPrefixes = [...]string{"_", "cl_", "cles_", "clk_", "amd_", "arm_", "intel_", "qcom_", "img_", "pocl_"}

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

// isNumberType reports whether name is a scalar or a vector type.
func isNumberType(name string) bool {
	switch strings.TrimRight(name, "0123456789") {
	case "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double":
		return true
	}
	return false
}

// isStandard reports whether the language gives an identifier a meaning that a declaration cannot hide.
func isStandard(name string) bool {
	bare := strings.TrimPrefix(name, "__")
	switch {
	case bare != name && strings.HasSuffix(name, "__"), len(name) > 1 && name[0] == '_' && 'A' <= name[1] && name[1] < 'Z':
		return true // as __attribute__ and _Bool are; _Z starts a mangled name
	case strings.HasPrefix(name, "convert_"):
		return ocl.IsBuiltinName(name)
	case strings.HasSuffix(name, "_pipe"):
		return strings.Contains(name, "reserve_") || strings.Contains(name, "commit_") || strings.Contains(keywords, " "+name+" ")
	}
	return isNumberType(strings.TrimPrefix(name, "as_")) || strings.Contains(keywords, " "+strings.TrimPrefix(bare, "as_")+" ") ||
		hasPrefixAmong(name, standardPrefixes[:]) || strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t")
}

// mayBeTaken reports whether some compiler could have a macro or a type of this name.
func mayBeTaken(name string) bool {
	looksLikeMacro := len(name) > 2 && name == strings.ToUpper(name)
	return looksLikeMacro || strings.HasSuffix(name, "_t") || hasPrefixAmong(name, vendorPrefixes[:]) || strings.Contains(doubtfulWords, " "+name+" ")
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
	for name == "" || s.isTaken(name) || s.outer == nil && legalize.IsLibraryName(name) {
		s.next[stem]++
		name = stem + strconv.Itoa(s.next[stem])
	}
	s.taken[name] = true
	if s.outer != nil {
		s.outer.avoided[name] = true
	}
	return name
}

// keep claims a name that belongs to a kernel's interface, and reports whether the language allows that. It takes
// a dollar sign, as compilers do, since the names of C++'s lambdas have one.
func (s *scope) keep(name string) bool {
	if !isIdentifier(strings.ReplaceAll(name, "$", "s")) || isStandard(name) || s.taken[name] || s.outer != nil && s.outer.taken[name] {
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
