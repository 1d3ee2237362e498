package ocl

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// handleFlow divides the pointers and integers of a module into classes between which values flow. A class of which a
// claim is made holds handles.
//
// It follows memory only through variables that hold nothing but such values. In other memory, a handle is stored and
// loaded where the type has a pointer, which is of the same size.
type handleFlow struct {
	module   *ir.Module
	integers bool    // some sampler is an i32
	first    []int32 // by function: the node of its result, which those of its values follow. A variable's is its ID.
	parent   []int32
	handles  []*ir.Type // by the root of each class
}

const noNode = -1

// recoverHandles gives handle types to the pointers, and to SPIR 1.2's integers, that are handles.
func recoverHandles(ctx context.Context, m *ir.Module) { applyClaims(ctx, m, handleClaims(m)) }

func applyClaims(ctx context.Context, m *ir.Module, claims []handleClaim) {
	if len(claims) == 0 {
		return
	}
	flow := newHandleFlow(m, claims)
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			flow.connect(f, v)
		}
	}
	flow.settle(claims)
	declared := make([]*ir.Type, len(m.Functions))
	for _, f := range m.Functions {
		declared[f.ID] = f.Signature()
		flow.retypeSignature(f)
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { flow.retypeBody(f, declared) }))
}

func newHandleFlow(m *ir.Module, claims []handleClaim) *handleFlow {
	flow := &handleFlow{module: m, first: make([]int32, len(m.Functions))}
	count := int32(len(m.Globals))
	for _, f := range m.Functions {
		flow.first[f.ID] = count
		count += 1 + 2*int32(f.ValueCount()) // each value, and what it holds if it is a variable
	}
	flow.parent, flow.handles = make([]int32, count), make([]*ir.Type, count)
	for node := range count {
		flow.parent[node] = node
	}
	flow.integers = slices.ContainsFunc(claims, func(claim handleClaim) bool {
		return claim.position != claimResult && claim.function.Params[claim.position].Type.IsInt()
	})
	return flow
}

func (h *handleFlow) tracks(t *ir.Type) bool {
	return t.IsPointer() || h.integers && t == h.module.Types.I32
}

func (h *handleFlow) result(f *ir.Function) int32 { return h.first[f.ID] }

func (h *handleFlow) value(f *ir.Function, v *ir.Value) int32 {
	if v.IsConstant() {
		return noNode
	}
	return h.first[f.ID] + 1 + 2*v.ID
}

// content returns the node for what is stored at an address, if that is in a variable that holds only values of type t.
func (h *handleFlow) content(f *ir.Function, address *ir.Value, t *ir.Type) int32 {
	address = baseAddress(address)
	if address.Op != ir.OpAlloca && address.Op != ir.OpGlobal || innermostElement(address.Elem) != t {
		return noNode
	} else if address.Op == ir.OpGlobal {
		return address.ID
	}
	return h.value(f, address) + 1
}

func innermostElement(t *ir.Type) *ir.Type {
	for t.Kind == ir.KindArray {
		t = t.Elem
	}
	return t
}

func (h *handleFlow) root(node int32) int32 {
	for h.parent[node] != node {
		h.parent[node] = h.parent[h.parent[node]]
		node = h.parent[node]
	}
	return node
}

func (h *handleFlow) join(a, b int32) {
	if a != noNode && b != noNode {
		h.parent[h.root(a)] = h.root(b)
	}
}

func (h *handleFlow) connect(f *ir.Function, v *ir.Value) {
	switch callee := v.Callee(); {
	case callee != nil && callee.Intrinsic == "" && v.Elem == callee.Signature():
		for i, param := range callee.Params {
			if h.tracks(param.Type) {
				h.join(h.value(f, v.CallArgs()[i]), h.value(callee, param))
			}
		}
		if h.tracks(v.Type) {
			h.join(h.value(f, v), h.result(callee))
		}
	case v.Op == ir.OpRet && len(v.Args) == 1 && h.tracks(f.Result()):
		h.join(h.value(f, v.Args[0]), h.result(f))
	case v.Op == ir.OpStore && h.tracks(v.Args[0].Type):
		h.join(h.value(f, v.Args[0]), h.content(f, v.Args[1], v.Args[0].Type))
	case !h.tracks(v.Type):
	case v.Op == ir.OpLoad:
		h.join(h.value(f, v), h.content(f, v.Args[0], v.Type))
	default:
		for _, arg := range passedThrough(v) {
			h.join(h.value(f, v), h.value(f, arg))
		}
	}
}

// passedThrough returns the operands of which v is one.
func passedThrough(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpSelect:
		return v.Args[1:]
	case ir.OpPhi, ir.OpFreeze, ir.OpAddrSpaceCast:
		return v.Args
	}
	return nil
}

// settle applies the claims, and leaves each node's handle at the node itself, to be read in parallel.
func (h *handleFlow) settle(claims []handleClaim) {
	assign := func(node int32, handle *ir.Type) {
		if root := h.root(node); h.handles[root] == nil {
			h.handles[root] = handle
		}
	}
	for _, claim := range claims {
		if f := claim.function; claim.position == claimResult {
			assign(h.result(f), claim.handle)
		} else {
			assign(h.value(f, f.Params[claim.position]), claim.handle)
		}
	}
	for _, f := range h.module.Functions {
		if len(f.Params) > 0 && f.Result().IsPointer() && plainName(f) == "__spirv_SampledImage" {
			if image := h.handles[h.root(h.value(f, f.Params[0]))]; image != nil {
				assign(h.result(f), h.module.Types.SampledImage(image))
			}
		}
	}
	for node := range h.handles {
		h.handles[node] = h.handles[h.root(int32(node))]
	}
}

// typeAt returns the handle that a node holds, or else t.
func (h *handleFlow) typeAt(node int32, t *ir.Type) *ir.Type {
	if node == noNode || h.handles[node] == nil {
		return t
	}
	return h.handles[node]
}

func (h *handleFlow) retypeSignature(f *ir.Function) {
	for _, param := range f.Params {
		if param.Type = h.typeAt(h.value(f, param), param.Type); isHandle(param.Type) {
			param.Elem = nil
		}
	}
	f.Elem = h.module.Types.Func(h.typeAt(h.result(f), f.Result()), ir.TypesOf(f.Params), f.Signature().Variadic)
	if isHandle(f.Result()) {
		f.ResultPointee = nil
	}
	dropHandleAttributes(f)
}

// retypeBody gives the instructions of f their types. Declared holds the signatures that the functions had.
func (h *handleFlow) retypeBody(f *ir.Function, declared []*ir.Type) {
	convert := handleConverter{function: f}
	var variables []*ir.Value
	for v := range f.Instructions() {
		switch callee := v.Callee(); {
		case callee != nil && v.Elem == declared[callee.ID]:
			v.Elem, v.Type = callee.Signature(), callee.Result()
		case v.Op == ir.OpStore && v.Args[0].IsConstant():
			stored := v.Args[0].Type
			v.Args[0] = convert.constant(v.Args[0], h.typeAt(h.content(f, v.Args[1], stored), stored))
		case v.Op == ir.OpAlloca:
			variables = append(variables, v)
		case v.Op == ir.OpGEP:
			element := innermostElement(v.Elem)
			v.Elem = withElement(h.module.Types, v.Elem, h.typeAt(h.content(f, v, element), element))
		case v.Op == ir.OpLoad || passedThrough(v) != nil:
			v.Type = h.typeAt(h.value(f, v), v.Type)
		}
	}
	for _, v := range variables { // last, as content reads their types
		v.Elem = withElement(h.module.Types, v.Elem, h.typeAt(h.value(f, v)+1, innermostElement(v.Elem)))
	}
	convert.separate()
}

// withElement returns element, in as many levels of array as t has.
func withElement(types *ir.Types, t, element *ir.Type) *ir.Type {
	if t.Kind == ir.KindArray {
		return types.ArrayLike(t, withElement(types, t.Elem, element))
	}
	return element
}

// dropHandleAttributes takes from handles the attributes that they had as pointers or integers.
func dropHandleAttributes(f *ir.Function) {
	if !isHandle(f.Result()) && !slices.ContainsFunc(f.Signature().Fields, isHandle) {
		return
	}
	attributes := f.Attributes().Clone(len(f.Params))
	if isHandle(f.Result()) {
		attributes.Result = nil
	}
	for i, param := range f.Params {
		if isHandle(param.Type) {
			attributes.Params[i] = nil
		}
	}
	f.SetAttributes(attributes)
}
