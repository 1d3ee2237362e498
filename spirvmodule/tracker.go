package spirvmodule

// kindRaw marks words that no grammar explains.
const kindRaw OperandKind = 0

// tracker follows a module in order, and gives each instruction its WalkContext.
// It uses maps because nothing has checked the module's bound.
type tracker struct {
	sets    map[uint32]string
	numbers map[uint32]numberType // of scalar types, and of the values that have them
}

// walk is Instruction.Walk, except that the operands of an extended
// instruction that do not fit its grammar come as kindRaw: producers of debug
// info add operands and flags of their own.
func (t *tracker) walk(in Instruction, visit visitor) error {
	var ctx WalkContext
	switch op := in.Op(); {
	case op == OpSwitch && len(in) > 1:
		ctx.SelectorBits = int(t.numbers[in[1]].bits)
	case (op == OpExtInst || op == OpExtInstWithForwardRefsKHR) && len(in) >= 5:
		ctx.ExtInstSet = t.sets[in[3]]
		if in.Walk(ctx, func(OperandKind, []uint32) {}) != nil && len(in) > 5 {
			err := in[:5].Walk(WalkContext{}, visit)
			visit(kindRaw, in[5:])
			return err
		}
	}
	if err := in.Walk(ctx, visit); err != nil {
		return err
	}
	t.record(in)
	return nil
}

func (t *tracker) record(in Instruction) {
	if t.sets == nil {
		t.sets, t.numbers = map[uint32]string{}, map[uint32]numberType{}
	}
	switch in.Op() {
	case OpExtInstImport:
		t.sets[in[1]], _ = DecodeString(in[2:])
	case OpTypeInt:
		t.numbers[in[1]] = numberType{bits: in[2], signed: in[3] != 0}
	case OpTypeFloat:
		float := numberType{bits: in[2], float: true}
		if len(in) > 3 {
			float.encoded, float.encoding = true, FPEncoding(in[3])
		}
		t.numbers[in[1]] = float
	default:
		if n := t.numbers[in.TypeID()]; !n.float && n.bits != 0 {
			t.numbers[in.ResultID()] = n
		}
	}
}

// literalType returns the type of the literals of an OpConstant or an OpSwitch.
func (t *tracker) literalType(in Instruction) numberType { return t.numbers[in[1]] }
