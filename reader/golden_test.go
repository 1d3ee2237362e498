package reader

import (
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
)

func TestGoldens(t *testing.T) {
	for _, name := range samples {
		got, err := text.Print(t.Context(), read(t, sample(t, name), Options{AuxData: true}), text.Options{})
		if err != nil {
			t.Fatal(err)
		}
		goldie.New(t, goldie.WithNameSuffix(".golden.ll")).Assert(t, name, got)
	}
}
