package bitcode

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
)

// bodyNeeds is what a body needs of the module's tables, in the order of use and with few repeats, and its constants.
type bodyNeeds struct {
	types      []*ir.Type
	attributes []*ir.Attributes
	nodes      []*ir.Metadata
	attached   []ir.Attachment
	syncScopes []string
	debugOps   [debugOpCount]bool

	constants []pooledConstant
	// uses has an entry for each constant operand, in the order of the instructions, and for each alloca's implied count.
	uses              []constantRef
	hasNames, hasPhis bool
}

// bodyScanner finds the needs of one body after another.
type bodyScanner struct {
	bodyNeeds
	tables       *moduleWriter
	f            *ir.Function
	pool         constantPool
	lastUser     []*ir.Function // by type ID
	one          *ir.Value
	lastLocation *ir.Metadata
}

func (s *bodyScanner) scan(w *moduleWriter, f *ir.Function) bodyNeeds {
	if s.one == nil {
		s.tables, s.pool.module, s.one = w, w.module, ir.Int(w.module.Types.I32, 1)
		s.lastUser = make([]*ir.Function, w.module.Types.Count())
	}
	s.f, s.lastLocation, s.bodyNeeds = f, nil, bodyNeeds{types: s.types[:0], uses: s.uses[:0]}
	s.hasNames = slices.ContainsFunc(f.Params, func(param *ir.Value) bool { return param.LocalName() != "" })
	for _, block := range f.Blocks {
		s.hasNames = s.hasNames || block.Name != ""
		for _, v := range block.Instrs {
			s.instruction(v)
		}
	}
	s.pool.eachType(s.needType)
	needs := s.bodyNeeds
	needs.types, needs.uses, needs.constants = slices.Clone(s.types), slices.Clone(s.uses), s.pool.take()
	return needs
}

func (s *bodyScanner) needType(t *ir.Type) {
	if s.lastUser[t.ID] != s.f {
		s.lastUser[t.ID], s.types = s.f, append(s.types, t)
	}
}

// appendNew appends an item that is not among the last few.
func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list[max(len(list)-4, 0):], item) {
		return list
	}
	return append(list, item)
}

func (s *bodyScanner) instruction(v *ir.Value) {
	s.needType(v.Type)
	for _, arg := range valueOperands(v) {
		switch {
		case !arg.IsConstant():
		case arg.Op == ir.OpMetadata:
			s.nodes = append(s.nodes, arg.Metadata())
		case arg.Op == ir.OpInlineAsm:
			s.uses = append(s.uses, s.pool.asm(arg, v.Elem))
		default:
			s.uses = append(s.uses, s.pool.add(arg))
		}
	}
	s.hasNames = s.hasNames || v.LocalName() != ""
	for _, attachment := range v.Attachments() {
		s.attached = appendNew(s.attached, attachment)
	}
	if v.Loc != nil && v.Loc != s.lastLocation {
		s.lastLocation, s.nodes = v.Loc, appendNew(appendNew(s.nodes, scopeOf(v.Loc)), v.Loc.Node("inlinedAt"))
	}
	if v.Op >= ir.OpPhi {
		s.particulars(v)
	}
}

// valueOperands returns the operands that a record refers to. It holds an aggregate's indices as plain numbers.
func valueOperands(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpExtractValue:
		return v.Args[:1]
	case ir.OpInsertValue:
		return v.Args[:2]
	}
	return v.Args
}

func (s *bodyScanner) particulars(v *ir.Value) {
	switch v.Op {
	case ir.OpPhi:
		s.hasPhis = true
	case ir.OpGEP:
		s.needType(v.Elem)
	case ir.OpAlloca:
		if s.needType(v.Elem); len(v.Args) == 0 {
			s.uses = append(s.uses, s.pool.add(s.one))
		}
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpFence:
		if v.Imm != 0 {
			s.syncScopes = appendNew(s.syncScopes, v.Atomic().Scope)
		}
	case ir.OpCall:
		if s.needType(v.Elem); v.Attributes() != nil {
			s.attributes = appendNew(s.attributes, v.Attributes())
		}
	case ir.OpDebugDeclare, ir.OpDebugValue, ir.OpDebugLabel:
		record := v.DebugRecord()
		if record.Variable == nil {
			fault.Reject("a %s lacks its variable", v.Op)
		}
		s.debugOps[v.Op-ir.OpDebugDeclare], s.nodes = true, append(s.nodes, record.Variable)
		if v.Op != ir.OpDebugLabel {
			s.nodes = append(s.nodes, cmp.Or(record.Expression, s.tables.noExpression))
		}
		if v.Op != ir.OpDebugLabel && len(v.Args) == 0 && !record.List {
			s.nodes = append(s.nodes, s.tables.lost)
		}
	case ir.OpBuiltin:
		panic(fault.New(fault.Internal, "internal error: a builtin was not turned into a call; please report it"))
	}
}
