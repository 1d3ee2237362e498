package mangling

import (
	"slices"
	"strconv"
	"strings"
)

// Mangle returns the name that clang gives to an overloadable function with this signature.
func (s Signature) Mangle() string {
	m := mangler{text: append(make([]byte, 0, 48), "_Z"...), seen: make([]component, 0, min(len(s.Params), 2))}
	m.name(s.Name)
	if len(s.Params) == 0 {
		m.text = append(m.text, 'v')
	}
	for _, param := range s.Params {
		m.write(component{Type: param})
	}
	return string(m.text)
}

// A component is a part of a type that the ABI abbreviates when it occurs again.
type component struct {
	Type
	qualified bool // the pointee of Type with all of its qualifiers, which clang counts as one, even if it writes none
}

type mangler struct {
	text []byte
	seen []component
}

func (m *mangler) name(name string) {
	m.text = append(strconv.AppendInt(m.text, int64(len(name)), 10), name...)
}

func (m *mangler) write(c component) {
	if index := slices.Index(m.seen, c); index >= 0 {
		m.text = append(m.text, 'S')
		if index > 0 {
			m.text = append(m.text, strings.ToUpper(strconv.FormatInt(int64(index-1), 36))...)
		}
		m.text = append(m.text, '_')
		return
	}
	switch {
	case c.qualified:
		m.qualifiers(c.Type)
		m.write(component{Type: c.Pointee()})
	case c.Pointer:
		m.text = append(m.text, 'P')
		m.write(component{Type: c.Type, qualified: true})
	case c.Atomic:
		m.text = append(m.text, "U7_Atomic"...)
		m.write(component{Type: Type{Kind: c.Kind, Name: c.Name, Lanes: c.Lanes}})
	case c.Lanes > 0:
		m.text = append(strconv.AppendInt(append(m.text, "Dv"...), int64(c.Lanes), 10), '_')
		m.write(component{Type: Type{Kind: c.Kind, Name: c.Name}})
	case c.Kind == Named:
		m.name(c.Name)
	default:
		m.text = append(m.text, kinds[c.Kind].code...)
		return // never abbreviated
	}
	m.seen = append(m.seen, c)
}

func (m *mangler) qualifiers(t Type) {
	if t.Space != 0 {
		m.text = append(m.text, 'U')
		m.name("AS" + strconv.FormatUint(uint64(t.Space), 10))
	}
	if t.Volatile {
		m.text = append(m.text, 'V')
	}
	if t.Const {
		m.text = append(m.text, 'K')
	}
}
