package ocl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPIR-V friendly IR calls an operation by its name in the grammar, between a prefix and some postfixes.
const (
	friendlyPrefix         = "__spirv_"
	friendlyStdPrefix      = friendlyPrefix + "ocl_"
	friendlyVariablePrefix = friendlyPrefix + "BuiltIn"
)

// roundingPostfixes are indexed by [ir.Rounding].
var roundingPostfixes = [...]string{"", "rte", "rtz", "rtp", "rtn"}

// friendlyName is what a function's name in SPIR-V friendly IR says.
type friendlyName struct {
	builtin    ir.Builtin
	result     string // the type after _R, up to its first underscore
	dimensions int    // of an ndrange
}

// friendlyVariable returns the built-in variable of this name.
func friendlyVariable(name string) (spv.BuiltIn, bool) {
	name, isVariable := strings.CutPrefix(name, friendlyVariablePrefix)
	if !isVariable {
		return 0, false
	}
	name, _, _ = strings.Cut(name, ".")
	variable, ok := spv.KindBuiltIn.EnumerantByName(name)
	return spv.BuiltIn(variable), ok
}

// parseFriendlyName reads a name that is not mangled. A name that the grammar lacks is no builtin's.
func parseFriendlyName(name string) (friendlyName, bool) {
	var parsed friendlyName
	if rest, ok := strings.CutPrefix(name, friendlyStdPrefix); ok {
		rest, parsed.result, _ = strings.Cut(rest, "_R")
		std, ok := spv.OpenCLStdByName(strings.TrimSuffix(rest, "_"))
		parsed.builtin = ir.Std(std)
		return parsed, ok
	}
	rest, ok := strings.CutPrefix(name, friendlyPrefix)
	if !ok {
		return parsed, false
	}
	words := strings.Split(rest, "_")
	if parsed.builtin.Op, ok = spv.OpByName("Op" + words[0]); !ok || !isCallable(parsed.builtin.Op) {
		return parsed, false
	}
	switch parsed.builtin.Op {
	case spv.OpInBoundsAccessChain, spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR:
		parsed.builtin.Op = spv.OpAccessChain // callers give them the same operands, and the writer picks the form
	}
	for _, word := range words[1:] {
		switch rounding := slices.Index(roundingPostfixes[:], word); {
		case rounding > 0:
			parsed.builtin.Rounding = ir.Rounding(rounding)
		case word == "sat":
			parsed.builtin.Saturated = true
		case word == "1D" || word == "2D" || word == "3D":
			parsed.dimensions = int(word[0] - '0')
		case strings.HasPrefix(word, "R") && parsed.result == "":
			parsed.result = word[1:]
		}
	}
	return parsed, true
}

// friendlySignature returns the types of the operation that a name stands for. For any other name, all are free.
func friendlySignature(name string) *ir.Signature {
	if parsed, ok := parseFriendlyName(name); ok && parsed.builtin.Operation() != nil {
		return parsed.builtin.Operation().Types
	}
	return new(ir.Signature)
}

// friendlyNameOf is the inverse of [parseFriendlyName] for an instruction.
func friendlyNameOf(v *ir.Value) string {
	builtin := v.Builtin()
	name := friendlyPrefix + strings.TrimPrefix(builtin.Op.String(), "Op")
	switch builtin.Op {
	case spv.OpExtInst:
		name = friendlyStdPrefix + builtin.Std.String()
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot, spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		name += "KHR" // consumers know them as they were before SPIR-V 1.6 took them in
	case spv.OpBuildNDRange:
		name += "_" + strconv.FormatUint(max(v.Args[0].Type.Len, 1), 10) + "D"
	case spv.OpGenericCastToPtrExplicit:
		name += "_To" + [...]string{ir.SpacePrivate: "Private", ir.SpaceGlobal: "Global", ir.SpaceLocal: "Local"}[min(v.Type.Space, ir.SpaceLocal)]
	case spv.OpCreatePipeFromPipeStorage:
		if access, _ := accessOfHandle(v.Type); access == spv.AccessQualifierWriteOnly {
			name += "_write"
		} else {
			name += "_read"
		}
	}
	if v.Operation().Has(ir.NamesResult) {
		name += "_R" + resultPostfix(v)
	}
	if builtin.Saturated {
		name += "_sat"
	}
	if builtin.Rounding != ir.RoundDefault {
		name += "_" + roundingPostfixes[builtin.Rounding]
	}
	return name
}

// handlePostfix starts the postfix of a handle: a mangled pointer to global memory.
const handlePostfix = "PU3AS1"

// resultPostfix spells the type of a result: by its keyword, or mangled if it has none.
func resultPostfix(v *ir.Value) string {
	if isHandle(v.Type) {
		return handlePostfix + sourceName(mangledHandle(v.Type).Name)
	}
	return strings.ReplaceAll(keywordOfType(v.Type, hasUnsignedResult(v)), " ", ".")
}

// sourceName mangles an identifier.
func sourceName(name string) string { return strconv.Itoa(len(name)) + name }
