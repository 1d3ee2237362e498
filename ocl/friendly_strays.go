package ocl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// No driver defines a function that is named for an instruction, so none may stay an import. This file handles those
// that [recognizeFriendly] would pass over.

// mendFriendlyNames takes the mangling off a name that has only its start, and refuses the use of one that names an
// instruction and still stands for no builtin.
func mendFriendlyNames(m *ir.Module) {
	strays := map[*ir.Value]string{}
	for _, f := range m.Functions {
		if !f.IsDeclaration() || !strings.Contains(f.Name, "_spirv_") {
			continue
		}
		if name, ok := halfMangled(f.Name); ok {
			f.SetName(m.UnusedName(name))
		}
		if problem := strayProblem(f); problem != "" {
			strays[&f.Value] = problem
		}
	}
	m.Renumber()
	if len(strays) == 0 {
		return
	}
	seen := map[*ir.Value]bool{}
	refuse := func(symbol *ir.Value) {
		if strays[symbol] != "" {
			fault.Refuse("%q %s", symbol.Function().Name, strays[symbol])
		}
	}
	initializerReferences(m, refuse)
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			operandReferences(v.Args, seen, refuse)
		}
	}
}

// cutMangling returns the length that a mangled name states for a builtin's name, and all that follows it.
func cutMangling(name string) (length int, rest string, ok bool) {
	counted, isMangled := strings.CutPrefix(strings.TrimPrefix(name, "\x01"), "_Z")
	counted = strings.TrimPrefix(counted, "L")
	rest = strings.TrimLeft(counted, "0123456789")
	length, _ = strconv.Atoi(counted[:len(counted)-len(rest)])
	return length, rest, isMangled && (strings.HasPrefix(rest, friendlyPrefix) || strings.HasPrefix(rest, float8Prefix))
}

// halfMangled returns the builtin's name in one that [plainName] cannot read: it has no parameters, or marks that mean
// nothing here.
func halfMangled(name string) (string, bool) {
	if _, ok := mangling.BaseName(name); ok {
		return "", false
	}
	length, rest, ok := cutMangling(name)
	if !ok || length == 0 || length > len(rest) {
		return "", false
	}
	_, isVariable := friendlyVariable(rest[:length])
	_, isOperation := parseFriendlyName(rest[:length])
	return rest[:length], isVariable || isOperation || strings.HasPrefix(rest, float8Prefix)
}

// vendors end the names of their instructions, of which Khronos's grammar does not have all.
var vendors = [...]string{"INTEL", "ALTERA", "AMD", "AMDX", "NV", "ARM", "QCOM"}

// strayProblem says why a declaration can be neither a builtin nor an import, or returns "".
func strayProblem(f *ir.Function) string {
	if recognizeAny(f) != nil {
		return ""
	}
	if length, rest, isMangled := cutMangling(f.Name); isMangled {
		if _, sound := mangling.Demangle(f.Name); !sound && instructionAtStart(rest) > 0 || instructionAtStart(rest) > length {
			return "names an instruction, but its mangling is damaged: give the name's right length, or leave the name plain"
		}
	}
	name, isFriendly := strings.CutPrefix(plainName(f), friendlyPrefix)
	word, _, _ := strings.Cut(name, "_")
	_, isInstruction := spv.OpByName("Op" + strings.TrimPrefix(word, "Op"))
	switch {
	case !isFriendly:
		return ""
	case isInstruction && strings.HasPrefix(word, "Op"):
		return "has an Op that the names of builtins lack"
	case isInstruction:
		return "names an instruction that no call can stand for"
	case word == "ocl":
		return "names no instruction of OpenCL.std"
	case slices.ContainsFunc(vendors[:], func(vendor string) bool { return strings.HasSuffix(word, vendor) }):
		return "belongs to an extension that is not supported"
	}
	return ""
}

// instructionAtStart returns the length of the longest builtin's name with which text starts, or 0.
func instructionAtStart(text string) int {
	const longestName = 100
	for length := min(len(text), longestName); length > len(friendlyPrefix); length-- {
		if _, ok := parseFriendlyName(text[:length]); ok && !strings.Contains(text[len(friendlyPrefix):length], "_") {
			return length
		}
		if std, ok := strings.CutPrefix(text[:length], friendlyStdPrefix); ok {
			if _, ok := spv.OpenCLStdByName(std); ok {
				return length
			}
		}
	}
	return 0
}

// defineAsBuiltin gives a body to a __spirv_ function whose address is taken.
func defineAsBuiltin(f *ir.Function, raise raiser) {
	if f.Signature().Variadic {
		fault.Refuse("the address of the builtin %q is taken, and no function can have its variable arguments", f.Name)
	}
	b := ir.NewBuilder(f)
	call := f.NewValue(ir.OpCall, f.Result(), append([]*ir.Value{&f.Value}, f.Params...)...)
	call.Elem = f.Signature()
	result := raise(b, call)
	if f.Result().IsVoid() {
		b.Return()
	} else {
		b.Return(result)
	}
	f.Linkage = ir.Internal
	f.SetName(f.Module.UnusedName("address." + f.Name))
}
