package randomir

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Builtins that are one intrinsic on their operands. S stands for "s" or "u", as the builtin's name says.
var builtinIntrinsics = map[string]string{
	"popcount": "ctpop", "bit_reverse": "bitreverse", "min": "Smin", "max": "Smax", "add_sat": "Sadd.sat", "sub_sat": "Ssub.sat",
	"fmin": "minnum", "fmax": "maxnum", "fabs": "fabs", "floor": "floor", "ceil": "ceil", "trunc": "trunc", "rint": "rint",
	"round": "round", "copysign": "copysign",
}

var (
	declaration = regexp.MustCompile(`(?m)^declare (?:\w+ )*?(<[^>]+>|\w+) @(_Z(\d+)(\w+))\((.*?)\)(?: [^()\n]*)?$`)
	leadingType = regexp.MustCompile(`^(?:<[^>]+>|ptr addrspace\(\d\)|\w+)`)
	firstNumber = regexp.MustCompile(`^(?:PU3AS\d|P|V|U7_Atomic|Dv\d+_)*(.)`)
	conversion  = regexp.MustCompile(`^(?:convert_|__spirv_ConvertFTo._R)(u?)[a-z]+\d*_sat(?:_rtz)?$`)
	atomicName  = regexp.MustCompile(`^atom(?:ic)?_(?:fetch_)?([a-z_]+?)(?:_explicit)?$`)
)

// defineBuiltins gives a body to each OpenCL C builtin that the text of a module declares.
func defineBuiltins(module []byte) (_ []byte, err error) {
	module = declaration.ReplaceAllFunc(module, func(line []byte) []byte {
		parts := declaration.FindStringSubmatch(string(line))
		length, _ := strconv.Atoi(parts[3]) // digits
		b := builtin{name: parts[4][:length], result: parts[1], sign: "s"}
		if strings.Contains("htjm", firstNumber.FindStringSubmatch(parts[4][length:])[1]) {
			b.sign = "u"
		}
		for i, param := range strings.Split(parts[5], ", ") {
			b.params = append(b.params, fmt.Sprintf("%s %%p%d", leadingType.FindString(param), i))
		}
		code := b.code()
		if code == "" {
			err = fmt.Errorf("the host has no builtin %s", parts[2])
		}
		return fmt.Appendf(nil, "define internal spir_func %s @%s(%s) {\n%s\n}", b.result, parts[2], strings.Join(b.params, ", "), code)
	})
	return module, err
}

// A builtin is one overload. Its parameters are %p0, %p1 and so on, each with its type.
type builtin struct {
	name, result, sign string
	params             []string
}

// code returns the instructions of a builtin, or "" for an unknown one.
func (b builtin) code() string {
	call := func(intrinsic string, args ...string) string {
		return fmt.Sprintf("%%r = call %s @llvm.%s(%s)\nret %[1]s %%r", b.result, intrinsic, strings.Join(args, ", "))
	}
	switch x := b.params[0]; {
	case builtinIntrinsics[b.name] != "":
		return call(strings.Replace(builtinIntrinsics[b.name], "S", b.sign, 1), b.params...)
	case b.name == "abs" && b.sign == "u":
		return "ret " + x
	case b.name == "abs":
		return call("abs", x, "i1 0")
	case b.name == "clz" || b.name == "ctz":
		return call("ct"+b.name[1:], x, "i1 0")
	case b.name == "rotate":
		return call("fshl", x, x, b.params[1])
	case b.name == "mul_hi":
		return b.highProduct()
	case b.name == "isnan":
		return b.truth(fmt.Sprintf("fcmp uno %s, %%p0", x))
	case conversion.MatchString(b.name):
		return call("fpto"+(conversion.FindStringSubmatch(b.name)[1] + "s")[:1]+"i.sat", x)
	case atomicName.MatchString(b.name):
		return b.atomic(atomicName.FindStringSubmatch(b.name)[1])
	}
	return ""
}

var laneType = regexp.MustCompile(`i\d+`)

func (b builtin) highProduct() string {
	wide := laneType.ReplaceAllString(b.result, "i128")
	shift := strings.TrimPrefix(laneType.FindString(b.result), "i")
	if wide != "i128" {
		shift = "splat (i128 " + shift + ")"
	}
	return fmt.Sprintf(`%%x = %[1]s %[2]s to %[4]s
		%%y = %[1]s %[3]s to %[4]s
		%%product = mul %[4]s %%x, %%y
		%%high = lshr %[4]s %%product, %[5]s
		%%r = trunc %[4]s %%high to %[6]s
		ret %[6]s %%r`, b.extension(), b.params[0], b.params[1], wide, shift, b.result)
}

func (b builtin) extension() string {
	if b.sign == "u" {
		return "zext"
	}
	return "sext"
}

// truth returns a comparison as OpenCL C does: 1 in a scalar, and -1 in a lane.
func (b builtin) truth(comparison string) string {
	extension := "zext"
	if b.result[0] == '<' {
		extension = "sext"
	}
	return fmt.Sprintf("%%c = %s\n%%r = %s %s %%c to %s\nret %[4]s %%r", comparison, extension, laneType.ReplaceAllString(b.result, "i1"), b.result)
}

func (b builtin) atomic(op string) string {
	cell := b.params[0]
	switch op {
	case "load":
		return fmt.Sprintf("%%r = load %s, %s\nret %[1]s %%r", b.result, cell)
	case "cmpxchg":
		return fmt.Sprintf("%%both = cmpxchg %s, %s, %s seq_cst seq_cst\n%%r = extractvalue {%s, i1} %%both, 0\nret %[4]s %%r",
			cell, b.params[1], b.params[2], b.result)
	case "compare_exchange_strong":
		return fmt.Sprintf(`%%expected = load %[1]s, %[3]s
			%%both = cmpxchg %[2]s, %[1]s %%expected, %[4]s seq_cst seq_cst
			%%old = extractvalue {%[1]s, i1} %%both, 0
			store %[1]s %%old, %[3]s
			%%r = extractvalue {%[1]s, i1} %%both, 1
			ret i1 %%r`, laneType.FindString(b.params[2]), cell, b.params[1], b.params[2])
	case "exchange":
		op = "xchg"
	case "min", "max":
		op = strings.TrimPrefix(b.sign, "s") + op
	}
	return fmt.Sprintf("%%r = atomicrmw %s %s, %s seq_cst\nret %s %%r", op, cell, b.params[1], b.result)
}
