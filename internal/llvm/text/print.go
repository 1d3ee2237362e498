package text

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// Options say how to print.
type Options struct {
	// LLVMVersion is the LLVM that is to read the text; 0 stands for every one from 16 on. For 14 the module needs typed
	// pointers, and for 14 and 15 it can have no target types.
	LLVMVersion int
}

// maxText bounds the text of one function, of the variables, and of the types. Text cannot share a type or a constant as
// the IR does, so a small module can stand for any amount of it.
const maxText = 1 << 29

// printer writes the module level, or one function after another.
type printer struct {
	edges ir.PhiEdges
	*index
	out []byte
	functionNames
}

// Print writes m in the oldest spelling that says the same. It leaves out the attributes and debug fields that the
// reader would not know. It does not change m.
func Print(ctx context.Context, m *ir.Module, options Options) (_ []byte, err error) {
	defer fault.Recover(&err)
	x := newIndex(m, options)
	// The pieces are the head, each function, and the metadata, whose lines are many enough to share out too.
	const nodesPerPiece = 4096
	count := 1 + len(m.Functions) + 1 + (len(x.nodes)+nodesPerPiece-1)/nodesPerPiece
	pieces, printers := make([][]byte, count), make([]printer, m.Workers())
	fault.Check(parallel.For(ctx, count, len(printers), func(worker, piece int) error {
		p := &printers[worker]
		p.index, p.out = x, p.out[:0]
		switch afterFunctions := piece - 1 - len(m.Functions); {
		case piece == 0:
			p.head()
		case afterFunctions < 0:
			f := m.Functions[piece-1]
			fault.Check(fault.InFunction(fault.Catch(func() { p.functionText(f) }), f.Name))
		case afterFunctions == 0:
			p.tail()
		default:
			first := (afterFunctions - 1) * nodesPerPiece
			for number := first; number < min(first+nodesPerPiece, len(x.nodes)); number++ {
				p.nodeDefinition(number)
			}
		}
		pieces[piece] = slices.Clone(p.out)
		return nil
	}))
	return bytes.TrimLeft(bytes.Join(pieces, nil), "\n"), nil
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

func (p *printer) writeIf(condition bool, text string) {
	if condition {
		p.out = append(p.out, text...)
	}
}

func (p *printer) number(value uint64) { p.out = strconv.AppendUint(p.out, value, 10) }

func (p *printer) quoted(text string) { p.out = appendQuoted(p.out, text) }

// separate writes the comma before any item of a list but the first.
func (p *printer) separate(index int) { p.writeIf(index > 0, ", ") }

func limitText(size int) {
	if size > maxText {
		fault.Exceed("the text would be over %d MiB: write bitcode instead", maxText>>20)
	}
}

func (p *printer) head() {
	m := p.module
	for _, line := range [...][2]string{{"source_filename", m.SourceName}, {"target datalayout", m.DataLayout}, {"target triple", m.Triple}} {
		if line[1] != "" {
			p.write(line[0], " = ")
			p.quoted(line[1])
			p.write("\n")
		}
	}
	p.sourceComment()
	p.writeIf(len(p.structs) > 0, "\n")
	for _, t := range p.structs {
		p.writeType(t)
		if p.write(" = type "); t.Opaque {
			p.write("opaque")
		} else {
			p.out = p.appendFields(p.out, t)
		}
		p.write("\n")
	}
	p.writeIf(len(m.Globals) > 0, "\n")
	for _, g := range m.Globals {
		p.global(g)
	}
}

func (p *printer) tail() {
	for op, used := range p.debugOps {
		if used {
			p.write("\ndeclare void @", debugIntrinsics[op].name, "(", debugIntrinsics[op].params, ")\n")
		}
	}
	p.writeIf(len(p.groups) > 0, "\n")
	for number, group := range p.groups {
		p.write("attributes #", strconv.Itoa(number), " = {", group, " }\n")
	}
	p.writeIf(len(p.module.Named) > 0, "\n")
	for _, named := range p.module.Named {
		p.metadataName(named.Name)
		p.write(" = !{")
		for i, n := range named.Nodes {
			p.separate(i)
			p.metadata(n)
		}
		p.write("}\n")
	}
	p.writeIf(len(p.nodes) > 0, "\n")
}

func (p *printer) symbolPrefix(symbol *ir.Symbol) {
	if symbol.Linkage != ir.External {
		p.write(symbol.Linkage.String(), " ")
	}
	if !symbol.Linkage.IsLocal() {
		p.writeIf(symbol.Visibility == ir.Hidden, "hidden ")
		p.writeIf(symbol.Visibility == ir.Protected, "protected ")
	}
}

func (p *printer) symbolProperties(symbol *ir.Symbol, separator string) {
	if symbol.Section != "" {
		p.write(separator, "section ")
		p.quoted(symbol.Section)
	}
	if symbol.Align() != 0 {
		p.write(separator, "align ")
		p.number(symbol.Align())
	}
}

func (p *printer) global(g *ir.Global) {
	p.write(p.symbolNames[&g.Value], " = ")
	p.writeIf(g.Init == nil && g.Linkage == ir.External, "external ")
	p.symbolPrefix(&g.Symbol)
	p.writeIf(g.UnnamedAddr, "unnamed_addr ")
	if g.Alias {
		p.alias(g)
		return
	}
	if g.Type.Space != 0 {
		p.out = append(appendSpace(p.out[:len(p.out)-1], g.Type.Space), ' ')
	}
	p.writeIf(g.ExternallyInitialized, "externally_initialized ")
	p.writeIf(g.Constant, "constant ")
	p.writeIf(!g.Constant, "global ")
	if p.writeType(g.Elem); g.Init != nil {
		p.write(" ")
		p.value(g.Init)
	}
	p.symbolProperties(&g.Symbol, ", ")
	p.attachments(&g.Value, ", ")
	p.group(g.Attributes())
	p.write("\n")
}

func (p *printer) alias(g *ir.Global) {
	p.write("alias ")
	p.writeType(g.Elem)
	p.write(", ")
	if op := g.Init.Op; op == ir.OpBitcast || op == ir.OpGEP || op == ir.OpAddrSpaceCast || op == ir.OpIntToPtr {
		p.value(g.Init)
	} else {
		p.typedValue(g.Init)
	}
	p.write("\n")
}

func (p *printer) convention(convention ir.CallConv) {
	if convention == ir.CallC {
		return
	}
	for _, each := range &conventions {
		if each.number == convention {
			p.write(each.keyword, " ")
			return
		}
	}
	p.write("cc ", strconv.Itoa(int(convention)), " ")
}

// resultAttributes writes attributes that stand before a type.
func (p *printer) resultAttributes(attributes *ir.Attributes) {
	p.out = append(p.appendAttributes(p.out[:len(p.out)-1], attributes.OfResult(), false), ' ')
}

func (p *printer) group(attributes *ir.Attributes) {
	if set := attributes.OfFunc(); len(set) > 0 {
		p.write(p.groupNames[identityOf(set)])
	}
}

func (p *printer) functionText(f *ir.Function) {
	p.nameLocals(f)
	p.write("\n")
	p.functionComments(f)
	if f.IsDeclaration() {
		p.write("declare")
		p.attachments(&f.Value, " ")
		p.write(" ")
	} else {
		p.write("define ")
	}
	p.symbolPrefix(&f.Symbol)
	p.convention(f.CallConv)
	p.resultAttributes(f.Attributes())
	p.writeType(f.Result())
	p.write(" ", p.symbolNames[&f.Value], "(")
	for i, param := range f.Params {
		p.separate(i)
		p.writeType(f.Signature().Fields[i])
		p.out = p.appendAttributes(p.out, f.Attributes().OfParam(i), false)
		if !f.IsDeclaration() {
			p.write(" ")
			p.value(param)
		}
	}
	if f.Signature().Variadic {
		p.separate(len(f.Params))
		p.write("...")
	}
	p.write(")")
	p.writeIf(f.UnnamedAddr, " unnamed_addr")
	p.codeSpace(f.Type.Space)
	p.group(f.Attributes())
	p.symbolProperties(&f.Symbol, " ")
	if !f.IsDeclaration() {
		p.attachments(&f.Value, " ")
		p.functionBody(f)
	}
	p.write("\n")
	p.function = nil
}

// codeSpace writes the address space of a function, unless LLVM would assume it.
func (p *printer) codeSpace(space ir.Space) {
	if space != 0 || p.programSpace != 0 {
		p.out = appendSpace(p.out, space)
	}
}

func (p *printer) functionBody(f *ir.Function) {
	p.edges.Reset(f)
	p.write(" {")
	entry := 0
	for i, block := range f.Blocks {
		if name := p.blocks[block.ID]; i > 0 || name.text != "" {
			p.writeIf(i > 0, "\n")
			p.write("\n")
			p.out = append(name.appendTo(p.out), ':')
		}
		if i == 0 {
			entry = len(p.out)
		}
		for _, v := range block.Instrs {
			p.statement(v, block)
		}
	}
	p.out = slices.Insert(p.out, entry, p.hoisted...)
	p.write("\n}")
}
