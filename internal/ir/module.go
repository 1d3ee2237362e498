package ir

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// Module is a translation unit.
type Module struct {
	Types  *Types
	Layout *Layout

	SourceName, Triple, DataLayout string
	// TypedPointers says that pointer types have pointees.
	TypedPointers bool

	Globals   []*Global
	Functions []*Function
	Named     []NamedMetadata
	Source    Source
	// Variables are the built-in variables that canonical IR's source declared. Reading one needs no entry here.
	Variables []DeclaredVariable
	// SpecConstants are the specialization constants that are still open.
	SpecConstants []SpecConstant

	mutex      sync.Mutex
	symbols    map[string]*Value // made on demand, dropped by Renumber
	newGlobals []*Global
	newFuncs   []*Function
	decorated  atomic.Bool // see MayBeDecorated
	inParallel bool
	postponed  bool // its bodies are a [Stream]'s
}

// Linkage is a symbol's linkage.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Private
	Internal
	AvailableExternally
	LinkOnceAny
	LinkOnceODR
	WeakAny
	WeakODR
	Common
	Appending
	ExternWeak
	// LinkageCount bounds the linkages.
	LinkageCount
)

var linkageNames = [LinkageCount]string{"external", "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak",
	"weak_odr", "common", "appending", "extern_weak"}

// String returns LLVM's keyword.
func (l Linkage) String() string { return linkageNames[l] }

// IsLocal reports whether other modules cannot see the symbol.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// Visibility is a symbol's visibility, numbered as in bitcode.
type Visibility uint8

// The visibilities.
const (
	Visible Visibility = iota
	Hidden
	Protected
)

// Symbol is what variables and functions share. Its Value is its address, and holds its alignment, attributes and
// attachments.
type Symbol struct {
	Value
	Name        string // "" for a numbered one
	Linkage     Linkage
	Visibility  Visibility
	UnnamedAddr bool // unnamed_addr; local_unnamed_addr and dso_local are left out
	Section     string
}

// Global is a variable at module scope, or an alias.
type Global struct {
	Symbol
	Init                  *Value // nil for a declaration
	Constant              bool
	ExternallyInitialized bool
	Alias                 bool // Init is the address that it stands for
}

// NewModule returns an empty module with 64-bit pointers.
func NewModule() *Module { return &Module{Types: NewTypes(), Layout: &Layout{PointerBits: 64}} }

// SetTriple sets the triple, and the width of pointers by it.
func (m *Module) SetTriple(triple string) {
	m.Triple, m.Layout = triple, &Layout{PointerBits: 64}
	if arch, _, _ := strings.Cut(triple, "-"); arch == "spir" || strings.HasPrefix(arch, "spirv32") {
		m.Layout.PointerBits = 32
	}
}

// TargetSPIR sets the triple and data layout of SPIR with pointers of 32 or 64 bits.
func (m *Module) TargetSPIR(pointerBits uint32) {
	const numbers = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
	if pointerBits == 32 {
		m.SetTriple("spir-unknown-unknown")
		m.DataLayout = "e-p:32:32-" + numbers
	} else {
		m.SetTriple("spir64-unknown-unknown")
		m.DataLayout = "e-" + numbers
	}
}

// SizeType returns size_t.
func (m *Module) SizeType() *Type { return m.Types.Int(m.Layout.PointerBits) }

func (m *Module) addressOf(t *Type, space Space) *Type {
	if m.TypedPointers {
		return m.Types.PointerTo(t, space)
	}
	return m.Types.Pointer(space)
}

// NewGlobal returns an external variable that is in no list yet.
func (m *Module) NewGlobal(name string, t *Type, space Space) *Global {
	g := &Global{Symbol: Symbol{Value: Value{Op: OpGlobal, Type: m.addressOf(t, space), Elem: t}, Name: name}}
	g.ownPayload().global = g
	return g
}

// NewFunction returns an external declaration, with its parameters, that is in no list yet.
func (m *Module) NewFunction(name string, signature *Type) *Function {
	whole := new(struct {
		Function
		rare
		own payload
	})
	f := &whole.Function
	whole.own.function, whole.payload = f, &whole.own
	f.Op, f.Type, f.Elem, f.rare, f.Module = OpFunction, m.addressOf(signature, 0), signature, &whole.rare, m
	f.SetName(name)
	f.Reserve(len(signature.Fields), 0)
	f.Params = make([]*Value, len(signature.Fields))
	for i, t := range signature.Fields {
		f.Params[i] = f.NewValue(OpParam, t)
		f.Params[i].Imm = uint64(i)
	}
	return f
}

// AddGlobal appends a new variable. It is not for parallel work.
func (m *Module) AddGlobal(name string, t *Type, space Space) *Global {
	g := m.NewGlobal(name, t, space)
	m.listGlobal(g)
	return g
}

// AddFunction appends a new declaration. It is not for parallel work.
func (m *Module) AddFunction(name string, signature *Type) *Function {
	f := m.NewFunction(name, signature)
	m.listFunction(f)
	return f
}

func (m *Module) listGlobal(g *Global) {
	if m.inParallel {
		m.newGlobals = append(m.newGlobals, g)
	} else {
		g.ID, m.Globals = int32(len(m.Globals)), append(m.Globals, g)
	}
	if m.symbols != nil {
		m.symbols[g.Name] = &g.Value
	}
}

func (m *Module) listFunction(f *Function) {
	if m.inParallel {
		m.newFuncs = append(m.newFuncs, f)
	} else {
		f.ID, m.Functions = int32(len(m.Functions)), append(m.Functions, f)
	}
	if m.symbols != nil {
		m.symbols[f.Name] = &f.Value
	}
}

func (m *Module) lookup(name string) *Value {
	if m.symbols == nil {
		m.symbols = make(map[string]*Value, len(m.Globals)+len(m.Functions))
		for _, g := range m.Globals {
			m.symbols[g.Name] = &g.Value
		}
		for _, f := range m.Functions {
			m.symbols[f.Name] = &f.Value
		}
	}
	return m.symbols[name]
}

// Lookup returns the symbol of this name, or nil.
func (m *Module) Lookup(name string) *Value {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.lookup(name)
}

// UnusedName returns name, or if a symbol has that, name with a number after it. It is not for parallel work.
func (m *Module) UnusedName(name string) string {
	unused := name
	for n := 1; m.Lookup(unused) != nil; n++ {
		unused = name + "." + strconv.Itoa(len(m.symbols)+n)
	}
	return unused
}

// Declare returns the function of this name, whose type the caller checks if it may differ. If there is none, it makes
// one and lets setup, unless nil, complete it; setup must not declare anything. It is safe in parallel work, where
// what is declared is listed when the work ends, sorted by name: so the name must determine all that setup does.
func (m *Module) Declare(name string, signature *Type, setup func(*Function)) *Function {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if found := m.lookup(name); found != nil {
		if found.Op != OpFunction {
			fault.Refuse("the variable %q has the name of a function that the translation needs: rename it", name)
		}
		return found.Function()
	}
	f := m.NewFunction(name, signature)
	if setup != nil {
		setup(f)
	}
	m.listFunction(f)
	return f
}

// DeclareGlobal is [Module.Declare] for variables.
func (m *Module) DeclareGlobal(name string, t *Type, space Space, setup func(*Global)) *Global {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if found := m.lookup(name); found != nil {
		if found.Op != OpGlobal {
			fault.Refuse("the function %q has the name of a variable that the translation needs: rename it", name)
		}
		return found.Global()
	}
	g := m.NewGlobal(name, t, space)
	if setup != nil {
		setup(g)
	}
	m.listGlobal(g)
	return g
}

// Renumber restores the symbols' IDs and the index of their names. Call it after removing, moving or renaming any.
func (m *Module) Renumber() {
	m.symbols = nil
	for i, g := range m.Globals {
		g.ID = int32(i)
	}
	for i, f := range m.Functions {
		f.ID = int32(i)
	}
}

// InParallel is [parallel.For] for work that may declare symbols.
func (m *Module) InParallel(ctx context.Context, count, workers int, work func(worker, index int) error) error {
	m.inParallel = true
	err := parallel.For(ctx, count, workers, work)
	m.inParallel = false
	slices.SortFunc(m.newGlobals, func(a, b *Global) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(m.newFuncs, func(a, b *Function) int { return cmp.Compare(a.Name, b.Name) })
	for _, g := range m.newGlobals {
		m.listGlobal(g)
	}
	for _, f := range m.newFuncs {
		m.listFunction(f)
	}
	m.newGlobals, m.newFuncs = nil, nil
	return err
}

// NamedNodes returns the nodes of the named metadata of this name.
func (m *Module) NamedNodes(name string) []*Metadata {
	for _, named := range m.Named {
		if named.Name == name {
			return named.Nodes
		}
	}
	return nil
}

// SetNamed replaces the named metadata of this name, or with no nodes removes it.
func (m *Module) SetNamed(name string, nodes ...*Metadata) {
	m.Named = slices.DeleteFunc(m.Named, func(named NamedMetadata) bool { return named.Name == name })
	if len(nodes) > 0 {
		m.Named = append(m.Named, NamedMetadata{name, nodes})
	}
}
