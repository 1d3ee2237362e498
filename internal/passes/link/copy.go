package link

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// copier brings definitions of other modules, which it does not change, into one.
type copier struct {
	types *typeCopier
	// symbol returns what stands for a symbol, or nil for one that is left behind.
	symbol    func(*ir.Value) *ir.Value
	compounds map[*ir.Value]*ir.Value
	sets      map[*ir.Attributes]*ir.Attributes
	nodes     map[*ir.Metadata]*ir.Metadata // nil if metadata is left behind
	hollow    []*ir.Metadata                // copies that still refer to the originals' operands
	lost      map[*ir.Value]bool            // see isLost
}

func newCopier(types *typeCopier, symbol func(*ir.Value) *ir.Value) *copier {
	c := &copier{types: types, symbol: symbol, compounds: map[*ir.Value]*ir.Value{}, sets: map[*ir.Attributes]*ir.Attributes{}, lost: map[*ir.Value]bool{}}
	types.constant = c.constant
	return c
}

// constant returns the image of a constant. An expression that many use stays one.
func (c *copier) constant(v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpGlobal || v.Op == ir.OpFunction:
		return c.symbol(v)
	case v.Op == ir.OpMetadata:
		return ir.NewMetadataValue(c.types.of(v.Type), c.node(v.Metadata()))
	case len(v.Args) > 0 && c.compounds[v] != nil:
		return c.compounds[v]
	}
	image := new(*v)
	image.Type, image.Elem, image.Args = c.types.of(v.Type), c.types.of(v.Elem), slices.Clone(v.Args)
	image.SetAttachments(c.attachments(v.Attachments()))
	for i, arg := range v.Args {
		image.Args[i] = c.constant(arg)
	}
	if len(v.Args) > 0 {
		c.compounds[v] = image
	}
	return image
}

// operand is [copier.constant] that returns nil for one that is lost.
func (c *copier) operand(v *ir.Value) *ir.Value {
	if c.nodes != nil && c.isLost(v) {
		return nil
	}
	return c.constant(v)
}

// isLost reports whether a value mentions a symbol that is left behind, as only metadata and debug instructions can.
func (c *copier) isLost(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpGlobal || v.Op == ir.OpFunction:
		return c.symbol(v) == nil
	case !v.IsConstant() || len(v.Args) == 0:
		return false
	}
	lost, known := c.lost[v]
	if !known {
		lost = slices.ContainsFunc(v.Args, c.isLost)
		c.lost[v] = lost
	}
	return lost
}

// body gives f the body of from.
func (c *copier) body(f, from *ir.Function) {
	f.Reserve(from.ValueCount(), 2*from.ValueCount())
	f.Blocks = f.CopyBody(from, f.Params, c.operand)
	for i, block := range f.Blocks {
		if c.nodes == nil {
			block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return v.Op.IsDebug() })
		} else {
			block.Name = from.Blocks[i].Name
		}
		for _, v := range block.Instrs {
			c.instruction(v)
		}
	}
}

func (c *copier) instruction(v *ir.Value) {
	v.Type, v.Elem, v.Loc = c.types.of(v.Type), c.types.of(v.Elem), c.node(v.Loc)
	v.SetAttributes(c.attributes(v.Attributes()))
	v.SetAttachments(c.attachments(v.Attachments()))
	if v.Op.IsDebug() {
		record := v.DebugRecord()
		record.Variable, record.Expression = c.node(record.Variable), c.node(record.Expression)
		v.SetDebugRecord(record)
		if slices.Contains(v.Args, nil) {
			v.Args = nil
		}
	}
}

func (c *copier) attributes(a *ir.Attributes) *ir.Attributes {
	if a == nil || c.sets[a] != nil {
		return c.sets[a]
	}
	image := a.Clone(len(a.Params))
	for i, set := range a.Params {
		if set.Pointee() == nil {
			continue
		}
		image.Params[i] = slices.Clone(set)
		for j := range set {
			image.Params[i][j].Type = c.types.of(set[j].Type)
		}
	}
	c.sets[a] = image
	return image
}

func (c *copier) attachments(attached []ir.Attachment) []ir.Attachment {
	if c.nodes == nil {
		return nil
	}
	var images []ir.Attachment
	for _, each := range attached {
		if image := c.node(each.Node); image != nil {
			images = append(images, ir.Attachment{Kind: each.Kind, Node: image})
		}
	}
	return images
}

// node returns the copy of a node, which is complete after [copier.completeNodes].
func (c *copier) node(n *ir.Metadata) *ir.Metadata {
	switch {
	case n == nil || c.nodes == nil:
		return nil
	case c.nodes[n] != nil:
		return c.nodes[n]
	case n.Is(ir.MDValue) && c.isLost(n.AsValue()):
		return nil
	}
	image := new(*n)
	c.nodes[n], c.hollow = image, append(c.hollow, image)
	return image
}

// completeNodes works through a list, since chains of metadata are too long to recurse on.
func (c *copier) completeNodes() {
	for len(c.hollow) > 0 {
		n := c.hollow[len(c.hollow)-1]
		c.hollow = c.hollow[:len(c.hollow)-1]
		n.Remap(c.node, c.constant)
	}
}
