package ir

import "slices"

// Attribute is one attribute, under the name that LLVM's text gives it.
//
// The memory attribute is held as older LLVMs spell it (readnone, readonly, writeonly, argmemonly and so on), and
// captures(none) as nocapture. The parsers leave out attributes that only promise more and have a structured payload
// (range, nofpclass, initializes, allocsize and the like).
type Attribute struct {
	Name   string
	Quoted bool   // a "name"="value" attribute
	Text   string // the value of a quoted one
	Int    uint64 // align, dereferenceable, alignstack: bytes
	Type   *Type  // byval, sret, byref, elementtype
}

// AttributeSet is the attributes of one function, result or parameter.
type AttributeSet []Attribute

// Attributes is those of a function or a call. Its methods take nil as empty.
type Attributes struct {
	Func, Result AttributeSet
	Params       []AttributeSet // may be shorter than the parameter list
}

// Find returns the attribute of this name, or nil.
func (s AttributeSet) Find(name string) *Attribute {
	for i := range s {
		if s[i].Name == name {
			return &s[i]
		}
	}
	return nil
}

// Has reports whether s holds an attribute of this name.
func (s AttributeSet) Has(name string) bool { return s.Find(name) != nil }

// Int returns the number of an attribute, or 0.
func (s AttributeSet) Int(name string) uint64 {
	if found := s.Find(name); found != nil {
		return found.Int
	}
	return 0
}

// Pointee returns the type in byval, sret or byref, or nil.
func (s AttributeSet) Pointee() *Type {
	for i := range s {
		if s[i].Type != nil {
			return s[i].Type
		}
	}
	return nil
}

// Without returns a copy of s that lacks the attributes of these names.
func (s AttributeSet) Without(names ...string) AttributeSet {
	return slices.DeleteFunc(slices.Clone(s), func(a Attribute) bool { return slices.Contains(names, a.Name) })
}

// With returns a copy of s that holds a, in place of any of its name.
func (s AttributeSet) With(a Attribute) AttributeSet { return append(s.Without(a.Name), a) }

// OfFunc returns the attributes of the function itself.
func (a *Attributes) OfFunc() AttributeSet {
	if a == nil {
		return nil
	}
	return a.Func
}

// OfResult returns the attributes of the result.
func (a *Attributes) OfResult() AttributeSet {
	if a == nil {
		return nil
	}
	return a.Result
}

// OfParam returns the attributes of a parameter.
func (a *Attributes) OfParam(index int) AttributeSet {
	if a == nil || index >= len(a.Params) {
		return nil
	}
	return a.Params[index]
}

// Clone returns a copy, with room for this many parameters, whose sets the caller may replace.
func (a *Attributes) Clone(params int) *Attributes {
	clone := &Attributes{Func: a.OfFunc(), Result: a.OfResult(), Params: make([]AttributeSet, params)}
	if a != nil {
		copy(clone.Params, a.Params)
	}
	return clone
}
