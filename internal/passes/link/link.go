// Package link joins modules into one, brings into a module what it needs of a library, and takes out what nothing needs.
package link

import (
	"context"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A Unit is a canonical module to link.
type Unit struct {
	Module *ir.Module
	// FileOf names, for messages, the file that a symbol came from. For "" it names the unit as a whole.
	FileOf func(symbol string) string
	// Library makes the unit give only what others use and do not define.
	Library bool
	// Wants, if set, chooses the symbols to keep, with what they need. Without it a unit that is no library stays whole.
	Wants func(*ir.Symbol) bool
	// StatesContraction says that some of its code came from LLVM IR, where each operation says whether it may be fused.
	StatesContraction bool
}

// Program is the result of [Link].
type Program struct {
	Module *ir.Module
	// Files has what [Unit.FileOf] said of each symbol.
	Files map[string]string
}

type linker struct {
	*copier
	*resolver
	out Program
	// kept holds the symbols of the units that the program has.
	kept  map[*ir.Symbol]*kept
	order []*kept
	lists []*list
}

// kept is how a symbol of a unit is used, and what it becomes.
type kept struct {
	unit          *Unit
	source, image *ir.Symbol
	// pinned says that it is wanted for itself, or that its address is taken. Otherwise it is only called.
	pinned bool
	users  []*ir.Symbol
}

// Link makes one new canonical module of the units, of which there is at least one. It only reads them, so any number of
// goroutines may link one module at once.
func Link(ctx context.Context, units []Unit) (_ Program, err error) {
	defer fault.Recover(&err)
	l := &linker{resolver: newResolver(units), kept: map[*ir.Symbol]*kept{}, out: Program{ir.NewModule(), map[string]string{}}}
	l.checkTargets()
	l.resolveAll()
	l.reach(ctx)
	l.putInOrder()
	l.copier = newCopier(newTypeCopier(l.out.Module.Types, l.isRenamed), l.imageOf)
	l.nodes = map[*ir.Metadata]*ir.Metadata{}
	l.declareSymbols()
	l.defineSymbols(ctx)
	l.joinLists()
	l.mergeTables()
	l.completeNodes()
	l.withdrawContraction()
	l.out.Module.Renumber()
	fitCalls(l.out.Module)
	return l.out, nil
}

// imageOf returns the program's symbol for a unit's, or nil.
func (l *linker) imageOf(address *ir.Value) *ir.Value {
	if k := l.kept[l.winner(symbolAt(address))]; k != nil {
		return &k.image.Value
	}
	return nil
}

// putInOrder lists the symbols that the program has, in the order of the units.
func (l *linker) putInOrder() {
	for i := range l.units {
		for s := range symbols(l.units[i].Module) {
			if k := l.kept[s]; k != nil {
				k.unit, k.source, l.order = &l.units[i], s, append(l.order, k)
			}
		}
	}
}

func (l *linker) declareSymbols() {
	for _, k := range l.order {
		s := k.source
		if g := s.Global(); g != nil {
			k.image = &l.declareVariable(g).Symbol
		} else {
			k.image = &l.declareFunction(s.Function(), k.pinned).Symbol
		}
		image := k.image
		image.Linkage, image.Visibility, image.UnnamedAddr, image.Section = s.Linkage, s.Visibility, s.UnnamedAddr, s.Section
		image.SetAlign(max(s.Align(), l.alignments[s])).SetAttributes(l.attributes(s.Attributes()))
		if isDefined(s) && k.isOnlyForUsers() {
			image.Linkage, image.Visibility = ir.Internal, ir.Visible
		}
	}
	l.nameLocals()
}

// isOnlyForUsers reports whether a definition should be hidden, so that it cannot clash when the program is linked again.
// A library's variable stays visible, since its users must go on sharing it.
func (k *kept) isOnlyForUsers() bool {
	if g := k.source.Global(); g != nil {
		return k.unit.Library && g.Constant
	}
	return k.image.Function().Kernel == nil && (k.unit.Library || k.source.Function().Kernel != nil)
}

func (l *linker) declareVariable(from *ir.Global) *ir.Global {
	g := l.out.Module.AddGlobal(from.Name, l.types.of(from.Elem), from.Type.Space)
	g.Constant, g.ExternallyInitialized, g.Alias = from.Constant, from.ExternallyInitialized, from.Alias
	return g
}

// declareFunction makes an ordinary function of a kernel that is not pinned.
func (l *linker) declareFunction(from *ir.Function, pinned bool) *ir.Function {
	f := l.out.Module.AddFunction(from.Name, l.types.of(from.Signature()))
	f.Type, f.CallConv, f.ResultPointee = l.types.of(from.Type), from.CallConv, l.types.of(from.ResultPointee)
	for i, param := range from.Params {
		f.Params[i].Elem = l.types.of(param.Elem)
		f.Params[i].SetLocalName(param.LocalName())
	}
	switch {
	case from.Kernel != nil && pinned:
		f.Kernel = new(*from.Kernel)
		f.Kernel.Modes, f.Kernel.Args = slices.Clone(f.Kernel.Modes), slices.Clone(f.Kernel.Args)
		for i, mode := range from.Kernel.Modes {
			f.Kernel.Modes[i].Open = nil
			for _, operand := range mode.Open {
				f.Kernel.Modes[i].Open = append(f.Kernel.Modes[i].Open, l.constant(operand))
			}
		}
	case from.Kernel != nil:
		f.CallConv = ir.CallSPIRFunc
	}
	return f
}

// nameLocals renames each local symbol whose name another has. Kernels choose first, since the host asks for them by name.
func (l *linker) nameLocals() {
	var shared, kernels, others []*kept
	for _, k := range l.order {
		switch {
		case k.source.Name == "":
		case !isLocal(k.source):
			shared = append(shared, k)
		case k.image.Op == ir.OpFunction && k.image.Function().Kernel != nil:
			kernels = append(kernels, k)
		default:
			others = append(others, k)
		}
	}
	taken := make(map[string]int, len(l.order)) // with the next number to try after each
	for _, k := range slices.Concat(shared, kernels, others) {
		name := k.source.Name
		for taken[k.image.Name] > 0 {
			k.image.Name = name + "." + strconv.Itoa(taken[name])
			taken[name]++
		}
		taken[k.image.Name], l.out.Files[k.image.Name] = 1, k.unit.FileOf(name)
	}
}

func (l *linker) defineSymbols(ctx context.Context) {
	for _, k := range l.order {
		fault.Check(ctx.Err())
		k.image.SetAttachments(l.attachments(k.source.Attachments()))
		switch {
		case !isDefined(k.source):
		case k.source.Op == ir.OpGlobal:
			k.image.Global().Init = l.constant(k.source.Global().Init)
		default:
			l.body(k.image.Function(), k.source.Function())
		}
	}
}

// withdrawContraction takes from a kernel the leave to fuse whatever it reaches, if that is now another unit's code too,
// in which each operation has its own say.
func (l *linker) withdrawContraction() {
	var strict []*ir.Symbol
	seen := map[*ir.Symbol]bool{}
	reach := func(s *ir.Symbol) {
		if !seen[s] {
			seen[s], strict = true, append(strict, s)
		}
	}
	for _, k := range l.order {
		for _, user := range k.users {
			if k.unit.StatesContraction && isDefined(k.source) && l.owners[user] != k.unit {
				reach(user)
			}
		}
	}
	for i := 0; i < len(strict); i++ {
		k := l.kept[strict[i]]
		if f := k.image.Function(); f != nil && f.Kernel != nil {
			f.Kernel.MayContract = false
		}
		for _, user := range k.users {
			reach(user)
		}
	}
}
