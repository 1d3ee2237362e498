package reader

import (
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/specialize"
)

func TestGoldens(t *testing.T) {
	for _, name := range samples {
		stream := read(t, sample(t, name), Options{AuxData: true}).Stream()
		specialize.Substitute(stream, specialize.Values{Defaults: true}) // LLVM's text has no open constants
		m, err := stream.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got, err := text.Print(t.Context(), m, text.Options{})
		if err != nil {
			t.Fatal(err)
		}
		goldie.New(t, goldie.WithNameSuffix(".golden.ll")).Assert(t, name, got)
	}
}
