package bitcode

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// lastAttributes has the highest attribute code of each LLVM from 14. An LLVM rejects a higher one.
var lastAttributes = [...]int{78, 84, 86, 87, 91, 95, 102, 103, 105, 109}

// recordTable numbers records from 1, by their operands.
type recordTable struct {
	records [][]uint64
	ids     map[string]uint64
	key     []byte
}

func (t *recordTable) add(ops []uint64) uint64 {
	t.key = t.key[:0]
	for _, op := range ops {
		t.key = binary.AppendUvarint(t.key, op)
	}
	id := t.ids[string(t.key)]
	if id == 0 {
		if t.ids == nil {
			t.ids = map[string]uint64{}
		}
		t.records = append(t.records, slices.Clone(ops))
		id = uint64(len(t.records))
		t.ids[string(t.key)] = id
	}
	return id
}

// attributeTable numbers groups, each the attributes of one slot, and lists of groups.
type attributeTable struct {
	version       int
	types         *typeTable
	groups, lists recordTable
	ids           map[*ir.Attributes]uint64
	codes         map[string]int
	ops, list     []uint64
}

// id returns the number of a list, or 0 for an empty one.
func (t *attributeTable) id(attributes *ir.Attributes) uint64 {
	if attributes == nil {
		return 0
	}
	return t.ids[attributes]
}

func (t *attributeTable) add(attributes *ir.Attributes) {
	if _, known := t.ids[attributes]; known || attributes == nil {
		return
	} else if t.ids == nil {
		t.ids, t.codes = map[*ir.Attributes]uint64{}, map[string]int{}
	}
	t.list = t.list[:0]
	t.addGroup(functionSlot, attributes.Func)
	t.addGroup(0, attributes.Result)
	for i, set := range attributes.Params {
		t.addGroup(uint64(i+1), set)
	}
	if t.ids[attributes] = 0; len(t.list) > 0 {
		t.ids[attributes] = t.lists.add(t.list)
	}
}

func (t *attributeTable) addGroup(slot uint64, set ir.AttributeSet) {
	t.ops = append(t.ops[:0], slot)
	for i := range set {
		t.ops = t.appendAttribute(t.ops, &set[i])
	}
	if len(t.ops) > 1 {
		t.list = append(t.list, t.groups.add(t.ops))
	}
}

func (t *attributeTable) appendAttribute(ops []uint64, a *ir.Attribute) []uint64 {
	if a.Quoted {
		if strings.Contains(a.Name+a.Text, "\x00") {
			fault.Refuse("bitcode cannot hold the NUL in the attribute %q: write text instead", a.Name)
		} else if a.Text == "" {
			return append(appendText(append(ops, formString), a.Name), 0)
		}
		return append(appendText(append(appendText(append(ops, formStringValue), a.Name), 0), a.Text), 0)
	}
	index, known := t.codes[a.Name]
	if !known {
		index = slices.Index(attributeNames[:], a.Name)
		t.codes[a.Name] = index
	}
	switch code := uint64(index); {
	case index <= 0:
		fault.Refuse("the attribute %q has no known form in bitcode: write text instead", a.Name)
	case index > lastAttributes[min(max(t.version-14, 0), len(lastAttributes)-1)]: // each of these only promises
	case takesInt(code):
		return append(ops, formInt, code, a.Int)
	case takesType(code):
		t.types.add(a.Type)
		return append(ops, formType, code, t.types.id(a.Type))
	default:
		return append(ops, formFlag, code)
	}
	return ops
}

func (t *attributeTable) write(out *bitstream.Writer) {
	if len(t.lists.records) == 0 {
		return
	}
	out.Enter(blockAttributeGroups, plainWidth)
	for i, group := range t.groups.records {
		t.ops = append(append(t.ops[:0], uint64(i+1)), group...)
		out.Record(attributeGroup, t.ops...)
	}
	out.Leave()
	out.Enter(blockAttributeLists, plainWidth)
	for _, list := range t.lists.records {
		out.Record(attributeList, list...)
	}
	out.Leave()
}
