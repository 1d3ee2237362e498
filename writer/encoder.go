package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/slab"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// encoder is one worker. It keeps its wishes and buffers from one function to the next.
type encoder struct {
	variableCount int // in all the functions that it has encoded

	w *writer
	annotations
	body *code

	wishes  []wish
	types   []ref // by type ID
	numbers map[number]ref
	recent  [256]struct { // a cache in front of numbers
		number
		id ref
	}
	spare     int // the size of the latest buffer for small functions
	std       ref
	scratch   []ref
	wishSlab  slab.Slab[ref]
	markSlab  slab.Slab[mark]
	specSized map[*ir.Value]ref // the array behind each alloca of such a size
	usedBy    []*ir.Function    // by id, the latest function that mentioned each symbol

	// These describe the function in hand.
	function       *ir.Function
	values, labels []ref // by ID
	localCount     int
	wished         []ref
	indexGroups    map[*ir.Metadata][]*ir.Value // made on demand
	traits
	marker
}

func (e *encoder) start(w *writer, f *ir.Function) {
	if e.w == nil {
		e.w, e.body, e.numbers, e.specSized = w, &e.sections[body], map[number]ref{}, map[*ir.Value]ref{}
		e.usedBy = make([]*ir.Function, w.firstFunction+ref(len(w.module.Functions)))
	}
	e.function, e.localCount, e.traits, e.indexGroups = f, 0, traits{}, nil
	e.values = append(e.values[:0], make([]ref, f.ValueCount())...)
	e.labels = append(e.labels[:0], make([]ref, f.BlockCount())...)
}

func (e *encoder) newID() ref {
	e.localCount++
	return localRef + ref(e.localCount-1)
}

func (e *encoder) wish(wished wish) ref {
	wished.lastUser = -1
	e.wishes = append(e.wishes, wished)
	return e.use(sharedRef + ref(len(e.wishes)-1))
}

// use notes that the function in hand needs a wish, which an earlier one may have made.
func (e *encoder) use(placeholder ref) ref {
	if wished := &e.wishes[placeholder-sharedRef]; wished.lastUser != e.function.ID {
		wished.lastUser, e.wished = e.function.ID, append(e.wished, placeholder)
	}
	return placeholder
}

// later returns a placeholder for what declare will add at module level. Equal calls must give one id.
func (e *encoder) later(declare func() ref) ref { return e.wish(wish{declare: declare}) }

// typeID returns a placeholder for the type of a value.
func (e *encoder) typeID(t *ir.Type) ref {
	if int(t.ID) < len(e.types) && e.types[t.ID] != 0 {
		return e.use(e.types[t.ID])
	}
	e.types = append(e.types, make([]ref, max(int(t.ID)+1-len(e.types), 0))...)
	needArithmetic(&e.needs, t)
	e.types[t.ID] = e.wish(wish{t: t})
	return e.types[t.ID]
}

// local returns the id of a parameter or an instruction.
func (e *encoder) local(v *ir.Value) ref {
	id := &e.values[v.ID]
	if *id == 0 {
		*id = e.newID()
	}
	return *id
}

// value returns the id of an operand.
func (e *encoder) value(v *ir.Value) ref {
	if !v.IsConstant() {
		return e.local(v)
	}
	switch {
	case v.IsNumber() && v.Type.Bits <= 64:
		return e.number(v)
	case v.Op == ir.OpGlobal:
		return e.symbol(v)
	case v.Op == ir.OpFunction:
		e.symbol(v)
	}
	return e.wish(wish{constant: v})
}

func (e *encoder) number(v *ir.Value) ref {
	key := number{v.Type, v.Imm}
	recent := &e.recent[(v.Imm*0x9e3779b97f4a7c15>>56^uint64(v.Type.ID))%uint64(len(e.recent))]
	if recent.number != key {
		id := e.numbers[key]
		if id == 0 {
			id = e.wish(wish{constant: v})
			e.numbers[key] = id
		}
		recent.number, recent.id = key, id
	}
	return e.use(recent.id)
}

// symbol returns the id of a variable or of a function itself, and notes the use.
func (e *encoder) symbol(v *ir.Value) ref {
	id := e.w.symbol(v)
	if e.usedBy[id] != e.function {
		e.usedBy[id], e.symbols = e.function, append(e.symbols, v)
	}
	return id
}

func (e *encoder) label(block *ir.Block) ref {
	if e.labels[block.ID] == 0 {
		e.labels[block.ID] = e.newID()
	}
	return e.labels[block.ID]
}

// result begins the instruction that defines v.
func (e *encoder) result(op spv.Op, v *ir.Value) *code {
	t, id := e.typeID(v.Type), e.value(v)
	e.body.start, e.body.words = len(e.body.words), append(e.body.words, uint32(op), uint32(t), uint32(id))
	return e.body
}

// operands adds values to the instruction in hand.
func (e *encoder) operands(values ...*ir.Value) *code {
	for _, v := range values {
		e.body.id(e.value(v))
	}
	return e.body
}

// temporary adds an instruction for which the IR has no value, and returns its id.
func (e *encoder) temporary(op spv.Op, t *ir.Type, operands ...ref) ref {
	id := e.newID()
	e.body.begin(op).ids(e.typeID(t), id).ids(operands...).end()
	return id
}
