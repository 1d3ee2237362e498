package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/intern"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// stringTable lists OpStrings.
type stringTable struct {
	texts intern.Strings
	ids   []ref
}

func (t *stringTable) id(text string, newID func() ref) ref {
	place, isNew := t.texts.Add(text)
	if isNew {
		t.ids = intern.Append(t.ids, newID())
	}
	return t.ids[place]
}

func (t *stringTable) section() []uint32 {
	size := 0
	for _, text := range t.texts.List {
		size += 3 + len(text)/4
	}
	c := code{words: make([]uint32, 0, size)}
	for place, text := range t.texts.List {
		c.begin(spv.OpString).id(t.ids[place]).text(text).end()
		c.large = c.large[:0]
	}
	return c.words
}
