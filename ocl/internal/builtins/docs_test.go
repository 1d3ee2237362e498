package builtins

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const introduction = `# Builtins

<!-- Written by: go test ./ocl/internal/builtins -update -->

These OpenCL C builtins become SPIR-V instructions, and the instructions come back under these names, mangled as clang
mangles them. A function that the module defines stays an ordinary function. So does one with another name or signature,
such as an overload for your own type. A call of a builtin whose LLVM type contradicts its mangled name is an error.

- **Which name comes back.** The first row that can say all that the instruction does. With
  ~--spirv-target-env=CL1.2~, an order, a scope or a type that OpenCL C 1.2 lacks comes back under its later name. An
  instruction with no row comes back as a ~__spirv_~ call.
- **Atomics.** The OpenCL C 1.2 atomics are relaxed, with device scope in global memory and work-group scope in local
  memory. A compare-exchange writes to ~expected~ only when it fails. Orders, scopes and fence flags may be variables.
- **Work-item queries.** From the fourth dimension on, a size is 1 and an id or an offset is 0.
- **Conversions.** One that neither rounds nor saturates is a plain cast. Between integers, the rounding mode is dropped.
- **Device enqueue.** The ndrange and the local sizes are passed by address, which is what drivers read.

In the tables, ~T~ is the element type, and ~n~ and ~m~ are vector lengths. Where a row has several instructions, the
types choose among them. A part of a name in braces is one of these, and may be left out if it ends in ~?~:

`

func TestDocumentation(t *testing.T) {
	var page bytes.Buffer
	page.WriteString(strings.ReplaceAll(introduction, "~", "`"))
	for _, p := range placeholders {
		var texts []string
		for _, each := range p.choices {
			texts = append(texts, strings.Replace("`"+each.text+"`", "``", "nothing", 1))
		}
		fmt.Fprintf(&page, "- `{%s}`: %s\n", p.name, strings.Join(texts, ", "))
	}
	for _, family := range families {
		fmt.Fprintf(&page, "\n## %s\n\n| OpenCL C | T | SPIR-V |\n|---|---|---|\n", family.title)
		for _, r := range family.rows {
			var params []string
			for _, p := range r.sig.params() {
				params = append(params, spellParam(p))
			}
			if r.isVariadic() {
				params = append(params, "...")
			}
			fmt.Fprintf(&page, "| `%s %s(%s)` | %s | %s |\n", spellParam(r.sig.result()), r.name, strings.Join(params, ", "),
				spellClass(r.types), spellOperation(r.does))
		}
	}
	goldie.New(t, goldie.WithFixtureDir("../../../docs"), goldie.WithNameSuffix(".md")).Assert(t, "builtins", page.Bytes())
}

var baseNames = map[param]string{elem: "T", signedElem: "signed T", unsignedElem: "unsigned T", wideElem: "wider T", relation: "mask",
	target: "type", sizeT: "size_t", fenceFlags: "cl_mem_fence_flags", order: "memory_order", scope: "memory_scope", image: "image",
	texel: "texel", intCoord: "int coord", floatCoord: "float coord", gradient: "gradient", ndrange: "ndrange_t",
	readPipe: "read_only pipe", writePipe: "write_only pipe"}

func spellParam(p param) string {
	text, ok := baseNames[p.base()]
	if p.isPlainHandle() {
		text = handles.Plain[p.base()-sampler].Source
	} else if !ok {
		text = mangling.Kind(p.base()).String()
	}
	text += map[param]string{x2: "2", x3: "3", x4: "4", xN: "n", xM: "m"}[p&lanesMask]
	if p.role() == widened {
		text += " or scalar"
	}
	if p.is(isAtomic) {
		text = "atomic_" + strings.Replace(text, "void", "T", 1)
	}
	text = map[param]string{inGlobal: "global ", inLocal: "local ", inPrivate: "private "}[p&spacesMask] + text
	if p.is(isConst) {
		text = "const " + text
	}
	if p.is(pointer) {
		text += "*"
	}
	if p.is(optional) {
		return "[" + text + "]"
	}
	return text
}

func spellClass(c class) string {
	var names []string
	for i, group := range []class{ints, signedInts, unsignedInts, floats} {
		if c&group == group {
			names, c = append(names, []string{"integers", "signed integers", "unsigned integers", "floats"}[i]), c&^group
		}
	}
	for kind := mangling.Char; kind <= mangling.Double; kind++ {
		if c&(1<<kind) != 0 {
			names = append(names, kind.String())
		}
	}
	return strings.Join(names, ", ")
}

func spellOperation(does operation) string {
	var all []ir.Builtin
	switch does := does.(type) {
	case nil:
		return "ordinary instructions"
	case anyOf:
		for _, op := range does {
			all = append(all, ir.Core(op))
		}
	default:
		all = []ir.Builtin{does.pick(mangling.Int), does.pick(mangling.UInt), does.pick(mangling.Float)}
	}
	var names []string
	for _, each := range slices.Compact(all) {
		names = append(names, each.String())
	}
	return strings.Join(names, ", ")
}

// A regular row that gives an instruction the wrong number of operands would write an invalid module.
func TestOperandCountsAgreeWithTheGrammar(t *testing.T) {
	for each := range entries() {
		o, regular := each.bridge().(operands)
		if _, isVariable := each.does.(input); !regular || isVariable {
			continue
		}
		builtin := each.does.pick(mangling.Int)
		info := builtin.Op.Info()
		if builtin.Op == spv.OpExtInst {
			info = spv.ExtInstInfo(spv.OpenCLStdSet, uint32(builtin.Std))
		}
		required := slices.DeleteFunc(slices.Clone(info.Operands), func(o spv.Operand) bool { return o.Quantifier != spv.QuantifierOne })
		if count := o.count(&call{entry: each}); count < len(required) || count > len(info.Operands) {
			t.Errorf("%s gives %v %d operands", each.name, builtin, count)
		}
	}
}
