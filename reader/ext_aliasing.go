package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_memory_access_aliasing: LLVM's alias domains, scopes and scope lists.

const (
	attachAliasScope = "alias.scope"
	attachNoAlias    = "noalias"
)

func (d *decoder) readAliasDeclaration(in spv.Instruction) {
	node := ir.NewTuple()
	switch in.Op() {
	case spv.OpAliasDomainDeclINTEL:
		node = ir.NewSelfTuple()
	case spv.OpAliasScopeDeclINTEL:
		node = ir.NewSelfTuple(d.aliasNode(in[2], spv.OpAliasDomainDeclINTEL))
	default:
		for _, scope := range in[2:] {
			node.Append(d.aliasNode(scope, spv.OpAliasScopeDeclINTEL))
		}
	}
	if d.aliasNodes == nil {
		d.aliasNodes = map[uint32]*ir.Metadata{}
	}
	d.aliasNodes[in[1]] = node
}

func (d *decoder) aliasNode(id uint32, op spv.Op) *ir.Metadata {
	d.defining(id, op)
	d.build(&d.ids[id])
	return d.aliasNodes[id]
}

func (d *decoder) aliasList(id uint32) *ir.Metadata {
	return d.aliasNode(id, spv.OpAliasScopeListDeclINTEL)
}
