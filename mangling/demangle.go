package mangling

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxLength bounds the names that are parsed, and with that the parser's recursion. No builtin comes near it.
const maxLength = 2048

// BaseName returns the name of the function at global scope that a mangled name stands for. It is much cheaper than
// [Demangle], and does not check the parameters.
func BaseName(mangled string) (string, bool) {
	name, _, ok := splitName(mangled)
	return name, ok
}

func splitName(mangled string) (name, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(mangled, "_Z"); !ok {
		return "", "", false
	}
	if name, rest, ok = cutIdentifier(rest); !ok || rest == "" {
		return "", "", false
	}
	return name, rest, true
}

const digits = "0123456789"

// cutIdentifier takes a length, and that many bytes, from the start of text.
func cutIdentifier(text string) (name, rest string, ok bool) {
	rest = strings.TrimLeft(text, digits)
	if len(rest) == len(text) {
		return "", "", false
	}
	length, err := strconv.Atoi(text[:len(text)-len(rest)])
	if err != nil || length == 0 || length > len(rest) {
		return "", "", false
	}
	return rest[:length], rest[length:], true
}

// Demangle returns the signature of a function at global scope, or false if the name is anything else. Of a template it
// gives the name alone, and the parameters with the template's arguments filled in.
func Demangle(mangled string) (Signature, bool) {
	name, rest, ok := splitName(mangled)
	if !ok || len(mangled) > maxLength {
		return Signature{}, false
	}
	prefix := mangled[:len(mangled)-len(rest)]
	var args []demangle.AST
	if rest[0] != 'I' { // a template is C++, where a pointee need not have an address space
		args = parse(prefix + renumber(rest, true))
	}
	if args == nil {
		if args = parse(prefix + renumber(rest, false)); args == nil {
			return Signature{}, false
		}
	}
	signature := Signature{Name: name}
	for _, arg := range args {
		signature.Params = appendParams(signature.Params, arg)
	}
	return signature, true
}

// parse returns the parameters of a function, which are empty but not nil if it has none, or nil.
func parse(mangled string) []demangle.AST {
	tree, err := demangle.ToAST(mangled)
	typed, ok := tree.(*demangle.Typed)
	if err != nil || !ok {
		return nil
	}
	function, ok := typed.Type.(*demangle.FunctionType)
	if !ok {
		return nil
	}
	for _, arg := range function.Args {
		if _, isPointee := arg.(*demangle.VendorQualifier); isPointee {
			return nil // a substitution was misread
		}
	}
	return append([]demangle.AST{}, function.Args...)
}

// renumber respells pointees so that the parser numbers substitutions as clang does; otherwise every later S<n>_ would
// be read as the wrong type. Clang counts a pointee's qualifiers as one substitution and the parser as two, so const
// and volatile move into the name of the address space: U3AS1VK becomes U5AS1VK. In OpenCL C clang also counts the
// private address space, which it does not write, so with private set Pi becomes PU3AS0i.
func renumber(params string, private bool) string {
	var text strings.Builder
	for params != "" {
		length := tokenLength(params)
		token, rest := params[:length], params[length:]
		qualifiers := len(rest) - len(strings.TrimLeft(rest, "rVK"))
		switch {
		case token[0] == 'U' && strings.HasPrefix(strings.TrimLeft(token[1:], digits), "AS"):
			space := strings.TrimLeft(token[1:], digits)
			token = "U" + strconv.Itoa(len(space)+qualifiers) + space
		case token == "P" && private && qualifiers == 0 && !strings.HasPrefix(rest, "U3AS") && !strings.HasPrefix(rest, "U4AS"):
			token = "PU3AS0"
		}
		text.WriteString(token)
		params = rest
	}
	return text.String()
}

// tokenLength measures what starts text, well enough that no letter of an identifier is taken for a code.
func tokenLength(text string) int {
	start := 0
	if text[0] == 'U' {
		start = 1
	}
	if _, rest, ok := cutIdentifier(text[start:]); ok {
		return len(text) - len(rest)
	}
	if strings.HasPrefix(text, "Dv") || strings.HasPrefix(text, "DF") {
		start = 1
	} else if !strings.Contains("AST", text[:1]) {
		return 1
	}
	return len(text) - len(strings.TrimLeft(text[start+1:], digits)) // the number is no identifier's length
}

func appendParams(params []Type, node demangle.AST) []Type {
	switch node := node.(type) {
	case *demangle.ArgumentPack:
		for _, each := range node.Args {
			params = append(params, typeOf(each))
		}
		return params
	case *demangle.ExprList: // an expanded pack
		for _, each := range node.Exprs {
			params = append(params, typeOf(each))
		}
		return params
	}
	t := typeOf(node)
	if !t.Pointer {
		t = t.Pointee() // qualifiers of the parameter itself mean nothing to a caller
	}
	return append(params, t)
}

func typeOf(node demangle.AST) Type {
	switch node := node.(type) {
	case *demangle.BuiltinType:
		return Type{Kind: kindNamed(node.Name)}
	case *demangle.BinaryFP:
		if node.Bits == 16 {
			return Type{Kind: Half}
		}
	case *demangle.Name:
		if node.Name == "__bf16" {
			return Type{Kind: BFloat}
		}
		return Type{Kind: Named, Name: node.Name}
	case *demangle.Qualified:
		return typeOf(node.Name)
	case *demangle.Template:
		return typeOf(node.Name)
	case *demangle.VectorType:
		lane, count := typeOf(node.Base), typeOf(node.Dimension).Name
		if lanes, err := strconv.Atoi(count); err == nil && lanes > 0 && lane == (Type{Kind: lane.Kind}) {
			return Type{Kind: lane.Kind, Lanes: lanes}
		}
	case *demangle.PointerType:
		return pointerTo(typeOf(node.Base))
	case *demangle.ReferenceType:
		return pointerTo(typeOf(node.Base))
	case *demangle.TypeWithQualifiers:
		t := unqualifiedIfPointer(typeOf(node.Base))
		if list, ok := node.Qualifiers.(*demangle.Qualifiers); ok {
			for _, each := range list.Qualifiers {
				if qualifier, ok := each.(*demangle.Qualifier); ok {
					t.Const, t.Volatile = t.Const || qualifier.Name == "const", t.Volatile || qualifier.Name == "volatile"
				}
			}
		}
		return t
	case *demangle.VendorQualifier:
		return withVendorQualifier(unqualifiedIfPointer(typeOf(node.Type)), typeOf(node.Qualifier).Name)
	}
	return Type{Kind: Other}
}

// unqualifiedIfPointer keeps the qualifiers of an inner pointer's pointee from being taken for those of the pointer.
func unqualifiedIfPointer(t Type) Type {
	if t.Pointer {
		return Type{Kind: Other}
	}
	return t
}

func pointerTo(t Type) Type {
	t = unqualifiedIfPointer(t)
	t.Pointer = true
	return t
}

func withVendorQualifier(t Type, qualifier string) Type {
	if qualifier == "_Atomic" {
		t.Atomic = true
		return t
	}
	number, isSpace := strings.CutPrefix(strings.TrimRight(qualifier, "rVK"), "AS")
	space, err := strconv.ParseUint(number, 10, 32)
	if !isSpace || err != nil {
		return Type{Kind: Other}
	}
	t.Space = uint32(space)
	t.Const, t.Volatile = t.Const || strings.Contains(qualifier, "K"), t.Volatile || strings.Contains(qualifier, "V")
	return t
}

// kindNamed returns the kind for the parser's name of a C++ type.
func kindNamed(name string) Kind {
	switch name {
	case "void":
		return Void
	case "bool":
		return Bool
	case "char", "signed char":
		return Char
	case "unsigned char":
		return UChar
	case "short":
		return Short
	case "unsigned short":
		return UShort
	case "int":
		return Int
	case "unsigned int":
		return UInt
	case "long", "long long":
		return Long
	case "unsigned long", "unsigned long long":
		return ULong
	case "half":
		return Half
	case "float":
		return Float
	case "double":
		return Double
	case "std::bfloat16_t":
		return BFloat
	case "...":
		return Ellipsis
	}
	return Other
}
