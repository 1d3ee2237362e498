package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_memory_access_aliasing carries !alias.scope and !noalias. They are hints, left out unless it is allowed.

var aliasKinds = [...]struct {
	attachment string
	access     spv.MemoryAccess
	decoration spv.Decoration
}{
	{"alias.scope", spv.MemoryAccessAliasScopeINTELMask, spv.DecorationAliasScopeINTEL},
	{"noalias", spv.MemoryAccessNoAliasINTELMask, spv.DecorationNoAliasINTEL},
}

// aliasList returns the id of the scopes in an attachment, or 0.
func (e *encoder) aliasList(v *ir.Value, attachment string) ref {
	list := v.Attached(attachment)
	if len(list.Elements()) == 0 || !e.w.target.Allows("SPV_INTEL_memory_access_aliasing") {
		return 0
	}
	for _, scope := range list.Elements() {
		if !scope.Op(1).Is(ir.MDTuple) {
			return 0
		}
	}
	return e.later(func() ref {
		scopes := make([]ref, len(list.Elements()))
		for i, scope := range list.Elements() {
			scopes[i] = e.w.aliasNode(spv.OpAliasScopeDeclINTEL, scope, e.w.aliasNode(spv.OpAliasDomainDeclINTEL, scope.Op(1)))
		}
		return e.w.aliasNode(spv.OpAliasScopeListDeclINTEL, list, scopes...)
	})
}

func (w *writer) aliasNode(op spv.Op, node *ir.Metadata, operands ...ref) ref {
	if w.scopes[node] == 0 {
		w.scopes[node] = w.newID()
		w.needs.Add(w.aliasing.begin(op).id(w.scopes[node]).ids(operands...).end())
	}
	return w.scopes[node]
}

// aliasOperands adds the scopes to a memory access in hand, and returns their bits of its mask.
func (e *encoder) aliasOperands(v *ir.Value) (mask spv.MemoryAccess) {
	for _, kind := range aliasKinds {
		if list := e.aliasList(v, kind.attachment); list != 0 {
			mask |= kind.access
			e.body.id(list)
		}
	}
	return mask
}

// decorateAliasing gives a call its scopes.
func (e *encoder) decorateAliasing(v *ir.Value) {
	if e.w.target.MaxVersion < spv.Version12 { // which brought OpDecorateId
		return
	}
	for _, kind := range aliasKinds {
		if list := e.aliasList(v, kind.attachment); list != 0 {
			e.needs.Add(e.sections[decorations].begin(spv.OpDecorateId).id(e.value(v)).literal(uint32(kind.decoration)).id(list).end())
		}
	}
}
