package text

// scope maps names and numbers to what they stand for. The zero T means undefined.
type scope[T comparable] struct {
	named  map[string]T
	dense  []T // numbers come in order, save in hand-written text
	sparse map[uint32]T
}

// denseGap is how far past the numbers seen so far one may lie and still go in the slice.
const denseGap = 64

func (s *scope[T]) find(l *lexer, name token) T {
	if !name.numbered {
		return s.named[name.text]
	}
	return s.findNumber(l.numberOf(name))
}

func (s *scope[T]) findNumber(number uint32) T {
	var none T
	if uint64(number) < uint64(len(s.dense)) && s.dense[number] != none {
		return s.dense[number]
	}
	return s.sparse[number]
}

func (s *scope[T]) set(l *lexer, name token, value T) {
	if name.numbered {
		s.setNumber(l.numberOf(name), value)
		return
	}
	if s.named == nil {
		s.named = map[string]T{}
	}
	s.named[name.text] = value
}

func (s *scope[T]) setNumber(number uint32, value T) {
	if uint64(number) >= uint64(len(s.dense))+denseGap {
		if s.sparse == nil {
			s.sparse = map[uint32]T{}
		}
		s.sparse[number] = value
		return
	}
	for uint64(len(s.dense)) <= uint64(number) {
		var none T
		s.dense = append(s.dense, none)
	}
	s.dense[number] = value
}

// define is set for a name that must be new.
func (s *scope[T]) define(l *lexer, name token, value T) {
	var none T
	if s.find(l, name) != none {
		l.rejectAt(name.start, "%s is defined twice", name.spelling())
	}
	s.set(l, name, value)
}

// use is find for a name that must be defined.
func (s *scope[T]) use(l *lexer, name token) T {
	var none T
	found := s.find(l, name)
	if found == none {
		l.rejectAt(name.start, "%s is not defined", name.spelling())
	}
	return found
}

// reset empties s. Clearing a map takes as long as it once was large, so the maps are dropped.
func (s *scope[T]) reset() { *s = scope[T]{dense: s.dense[:0]} }
