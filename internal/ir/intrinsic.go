package ir

import (
	"strconv"
	"strings"
)

// intrinsicOf cuts an intrinsic's name at its first type suffix.
func intrinsicOf(name string) string {
	if !strings.HasPrefix(name, "llvm.") {
		return ""
	} else if strings.HasPrefix(name, "llvm.nvvm.") {
		return name // these spell types in their own names
	}
	end := len("llvm")
	for part := range strings.SplitSeq(name[end+1:], ".") {
		if end > len("llvm") && isTypeSuffix(part) {
			break
		}
		end += 1 + len(part)
	}
	return name[:end]
}

func isTypeSuffix(part string) bool {
	switch {
	case part == "bf16" || part == "bfloat" || part == "tspirv" || strings.HasPrefix(part, "s_") || strings.HasPrefix(part, "sl_"):
		return true
	case part != "" && '0' <= part[0] && part[0] <= '9':
		return true // a number that made the name unique
	}
	return len(part) > 1 && strings.IndexByte("ifpva", part[0]) >= 0 && '0' <= part[1] && part[1] <= '9'
}

// IntrinsicName returns the full name of an intrinsic that is overloaded on these types.
func IntrinsicName(base string, overloads ...*Type) string {
	for _, t := range overloads {
		base += "." + typeSuffix(t)
	}
	return base
}

func typeSuffix(t *Type) string {
	number := func(n uint64) string { return strconv.FormatUint(n, 10) }
	fields := func(separator string) (text string) {
		for _, field := range t.Fields {
			text += separator + typeSuffix(field)
		}
		return text
	}
	switch {
	case t.IsInt():
		return "i" + number(uint64(t.Bits))
	case t.Brain:
		return "bf16"
	case t.IsFloat():
		return "f" + number(uint64(t.Bits))
	case t.IsPointer() && t.Elem == nil:
		return "p" + number(uint64(t.Space))
	case t.IsPointer():
		return "p" + number(uint64(t.Space)) + typeSuffix(t.Elem)
	case t.IsVector():
		return "v" + number(t.Len) + typeSuffix(t.Elem)
	case t.Kind == KindArray:
		return "a" + number(t.Len) + typeSuffix(t.Elem)
	case t.Identified:
		return "s_" + t.Name + "s"
	case t.Kind == KindStruct:
		return "sl_" + fields("") + "s"
	case t.Kind == KindFunc:
		return "f_" + typeSuffix(t.Elem) + fields("") + "f"
	case t.Kind == KindTarget:
		text := "t" + t.Name + fields("_")
		for _, value := range t.Ints {
			text += "_" + number(uint64(value))
		}
		return text + "t"
	}
	return "isVoid"
}
