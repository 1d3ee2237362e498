package reader

import (
	"bytes"
	"errors"
	"math"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// definition is what is known of one id.
type definition struct {
	offset uint32 // of the instruction that defines it; 0 if none does
	notes  uint32 // its latest name or decoration; 0 if it has none
	// index is a type's place in typeInfos, a function's in functions, or the ID of a label's or a local value's block.
	index  uint32
	global bool
	flags  idFlags
	set    setClass // of an import
	value  *ir.Value
}

type idFlags uint8

const (
	isBuilding idFlags = 1 << iota
	isBuilt
	isType
	isDeferred // the value is a constant that only instructions can express: see expand
	isVolatile
	isPacked // a pointer into a packed struct
	isCalled
	isCalledAgain
)

// instruction returns the instruction at an offset that the scan has passed.
func (s *shared) instruction(offset uint32) spv.Instruction {
	words := s.source.Words[offset-spv.HeaderWords:]
	return words[:words[0]>>16]
}

// scan records where every id is defined, what decorates it, and where each function lies.
func (d *decoder) scan() {
	words := len(d.source.Words)
	if words > math.MaxInt32 {
		fault.Exceed("the module is larger than 8 GiB")
	}
	// Ids may be sparse, but a small file must not ask for a large table.
	d.ids = make([]definition, min(uint64(d.source.Bound), 1<<16+16*uint64(words)))
	d.reserve()
	for d.at = spv.HeaderWords; d.at < spv.HeaderWords+uint32(words); d.at += uint32(len(d.instruction(d.at))) {
		in := d.instruction(d.at)
		info := d.infoOf(in)
		if info.HasResult {
			d.scanResult(in, info, true)
		}
		if opened := d.scanTopLevel(in, info); opened != nil {
			d.scanFunction(opened)
		}
	}
}

func (d *decoder) infoOf(in spv.Instruction) *spv.InstructionInfo {
	info := in.Op().Info()
	if info == nil {
		d.refuse("unknown %s", in.Op())
	}
	return info
}

// reserve checks the word counts, and sizes the lists that the scan fills. Counting first is cheaper than growing them.
func (d *decoder) reserve() {
	words, notes := d.source.Words, 1
	var functions, numbers, composites, strings, extended int
	for at := uint(0); at != uint(len(words)); at += uint(words[at] >> 16) {
		if at > uint(len(words)) || words[at]>>16 == 0 {
			wrong, _ := errors.AsType[*spv.Error](d.source.CheckWordCounts())
			panic(&fault.Error{Kind: fault.Invalid, Message: wrong.Message, Word: wrong.Offset})
		}
		switch spv.Op(words[at]) {
		case spv.OpName, spv.OpDecorate:
			notes++
		case spv.OpFunction:
			functions++
		case spv.OpConstant:
			numbers++
		case spv.OpConstantComposite:
			composites++
		case spv.OpString:
			strings++
		case spv.OpExtInst:
			if functions == 0 {
				extended++
			}
		}
	}
	d.notes, d.functions = make([]note, 1, notes), make([]function, 0, functions)
	d.symbols, d.topLevel = make([]symbol, 0, functions), make([]uint32, 0, numbers+composites+64)
	d.strings, d.extended = make([]uint32, 0, strings), make([]uint32, 0, extended)
	d.numbers, d.compounds = make([]ir.Value, numbers), make(map[*ir.Value]compound, composites)
}

// scanFunction goes from a function's first instruction to its last.
func (d *decoder) scanFunction(f *function) {
	words, ids := d.source.Words, d.ids
	for at := uint(f.start - spv.HeaderWords); ; {
		if at += uint(words[at] >> 16); at >= uint(len(words)) {
			d.at = f.start
			d.reject("the module ends before this function does")
		}
		in := spv.Instruction(words[at:][:words[at]>>16])
		d.at = uint32(at) + spv.HeaderWords
		switch info := in.Op().Info(); {
		case info == nil:
			d.infoOf(in)
		case info.HasType && len(in) > 2 && in[2] != 0 && uint(in[2]) < uint(len(ids)) && ids[in[2]].offset == 0 && in.Op() != spv.OpCompositeConstructContinuedINTEL:
			ids[in[2]].offset = d.at
		case info.HasResult:
			d.scanResult(in, info, false)
		}
		if op := in.Op(); (op <= spv.OpFunctionCall || op == spv.OpLabel) && !d.scanInFunction(f, in) {
			return
		}
	}
}

func (d *decoder) scanResult(in spv.Instruction, info *spv.InstructionInfo, global bool) {
	place := 1
	if info.HasType {
		place++
	}
	if place >= len(in) {
		d.reject("too few operands")
	}
	if in.Op() == spv.OpCompositeConstructContinuedINTEL {
		return // it may repeat the id of the instruction that it continues
	}
	def := d.slot(in[place])
	if def.offset != 0 {
		d.reject("%%%d is already defined at word %d", in[place], def.offset)
	}
	def.offset, def.global = d.at, global
}

// scanTopLevel returns the function that the instruction opens, if it does.
func (d *decoder) scanTopLevel(in spv.Instruction, info *spv.InstructionInfo) *function {
	d.checkShape(in, info)
	switch {
	case in.Op() == spv.OpFunction:
		d.ids[in[2]].index = uint32(len(d.functions))
		d.functions = append(d.functions, function{id: in[2], start: d.at})
		return &d.functions[len(d.functions)-1]
	case in.Op() == spv.OpString:
		d.strings = append(d.strings, d.at)
	case in.Op() == spv.OpExtInst, in.Op() == spv.OpExtInstWithForwardRefsKHR:
		d.extended = append(d.extended, d.at)
	case !d.scanAnnotation(in):
		d.topLevel = append(d.topLevel, d.at)
	}
	return nil
}

// scanInFunction reports whether the function goes on.
func (d *decoder) scanInFunction(f *function, in spv.Instruction) bool {
	switch in.Op() {
	case spv.OpLabel:
		if f.blocks++; f.blocks == 1 {
			f.entry = d.at
		}
	case spv.OpLine:
		if f.firstLine == 0 && len(in) == 4 {
			f.firstLine = d.at
		}
	case spv.OpFunctionCall:
		if len(in) > 3 {
			callee := d.slot(in[3])
			if callee.flags&isCalled != 0 {
				callee.flags |= isCalledAgain
			}
			callee.flags |= isCalled
		}
	case spv.OpFunction:
		d.reject("the function at word %d has not ended", f.start)
	case spv.OpFunctionEnd:
		f.end = d.at
		return false
	}
	return true
}

// checkShape rejects an instruction whose operands do not fit the grammar. Code that runs after it may index the
// operands that the grammar requires.
func (d *decoder) checkShape(in spv.Instruction, info *spv.InstructionInfo) {
	if d.options.NoShortPaths || !isCommonShape(in, info) {
		d.walkShape(in)
	}
}

func (d *decoder) walkShape(in spv.Instruction) {
	if outgrowsGrammar(in) {
		return
	}
	var ctx spv.WalkContext
	if in.Op() == spv.OpSwitch && len(in) > 1 {
		ctx.SelectorBits = int(d.declaredType(in[1]).ir.Bits)
	}
	if err := in.Walk(ctx, func(spv.OperandKind, []uint32) {}); err != nil {
		d.raise(fault.Invalid, "%v", err)
	}
}

// outgrowsGrammar reports whether an instruction may have operands that its extension describes and the grammar does not.
func outgrowsGrammar(in spv.Instruction) bool {
	return in.Op() == spv.OpLoopMerge && len(in) > 3 && spv.LoopControl(in[3])&ir.IrregularLoopControls != 0 ||
		in.Op() == spv.OpDecorate && len(in) == 4 && spv.Decoration(in[2]) == spv.DecorationSingleElementVectorINTEL
}

// isCommonShape spares most instructions the walk.
func isCommonShape(in spv.Instruction, info *spv.InstructionInfo) bool {
	const aligned = uint32(spv.MemoryAccessAligned)
	switch in.Op() {
	case spv.OpLoad:
		return len(in) == 6 && in[4] == aligned
	case spv.OpStore:
		return len(in) == 5 && in[3] == aligned
	case spv.OpDecorate:
		return len(in) >= 4 && isCommonDecoration(decoration(in[2:]))
	case spv.OpName, spv.OpString:
		return len(in) >= 3 && isOneString(in[2:])
	case spv.OpFunction:
		return len(in) == 5 && spv.FunctionControl(in[3]) < 2*spv.FunctionControlConst
	case spv.OpVariable:
		return len(in) == 4 // the storage class is checked by its type's
	case spv.OpConstant:
		return len(in) >= 4
	case spv.OpExtInst:
		return len(in) >= 5 // the rest depends on the set
	}
	first := 1
	if info.HasType {
		first = 3
	} else if info.HasResult {
		first = 2
	}
	for i := range info.Operands {
		switch o := &info.Operands[i]; {
		case o.Kind != spv.KindIdRef && o.Kind != spv.KindLiteralInteger:
			return false
		case o.Quantifier != spv.QuantifierOne:
			return o.Quantifier == spv.QuantifierVariadic && len(in) >= first+i
		}
	}
	return len(in) == first+len(info.Operands)
}

func isCommonDecoration(c decoration) bool {
	switch last := c[len(c)-1]; c.kind() {
	case spv.DecorationAlignment:
		return len(c) == 2
	case spv.DecorationFuncParamAttr:
		return len(c) == 2 && int(last) < len(paramAttributes)
	case spv.DecorationLinkageAttributes:
		return len(c) > 2 && isOneString(c[1:len(c)-1]) && spv.LinkageType(last) <= spv.LinkageTypeImport
	}
	return false
}

// isOneString reports whether the first NUL is in the last word.
func isOneString(words []uint32) bool {
	at := bytes.IndexByte(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words)), 0)
	return at >= 0 && at/4 == len(words)-1
}

// slot returns the entry of an id that need not be defined yet.
func (d *decoder) slot(id uint32) *definition {
	if id == 0 || id >= uint32(len(d.ids)) {
		d.rejectID(id)
	}
	return &d.ids[id]
}

// definition returns the entry of an id that the module defines.
func (d *decoder) definition(id uint32) *definition {
	if id >= uint32(len(d.ids)) || d.ids[id].offset == 0 {
		d.rejectID(id)
	}
	return &d.ids[id]
}

func (d *decoder) rejectID(id uint32) {
	switch {
	case id == 0 || id >= d.source.Bound:
		d.reject("%%%d is not between 0 and the module's bound, %d", id, d.source.Bound)
	case id >= uint32(len(d.ids)):
		d.raise(fault.Limit, "%%%d is far too large for a module of this size: renumber the ids with spirv-opt --compact-ids", id)
	}
	d.reject("%%%d is not defined", id)
}

// defining returns the instruction that defines an id, which must have this opcode.
func (d *decoder) defining(id uint32, op spv.Op) spv.Instruction {
	def := d.definition(id)
	in := d.instruction(def.offset)
	if in.Op() != op {
		d.reject("%%%d is an %s, not an %s", id, in.Op(), op)
	}
	if !def.global && op != spv.OpLabel {
		d.reject("%%%d is defined inside a function", id)
	}
	return in
}

// literalString reads the string at the start of words.
func literalString(words []uint32) string {
	text, _ := spv.DecodeString(words)
	return text
}
