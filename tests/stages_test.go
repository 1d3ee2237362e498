package tests

import (
	"bytes"
	"context"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/pointers"
	"github.com/spirvbridge/spirvbridge/internal/target"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
	"github.com/spirvbridge/spirvbridge/writer"
)

// work is what passes from stage to stage.
type work struct {
	bytes  []byte
	module *ir.Module
}

type stage struct {
	name string
	run  func(context.Context, *work) error
}

// stages go once around: from text to SPIR-V, back to bitcode, and to text again.
var stages = []stage{
	{"parse text", func(ctx context.Context, w *work) (err error) { w.module, err = text.Parse(ctx, w.bytes); return }},
	{"check", func(ctx context.Context, w *work) error { return w.module.Check(ctx) }},
	{"canonicalize", func(ctx context.Context, w *work) error {
		return ocl.Canonicalize(ctx, w.module)
	}},
	{"legalize", func(ctx context.Context, w *work) error { return legalize.Run(ctx, w.module, legalize.Options{}) }},
	{"infer pointees", func(ctx context.Context, w *work) error { return pointers.Infer(ctx, w.module, pointers.ForSPIRV) }},
	{"write SPIR-V", func(ctx context.Context, w *work) (err error) {
		pieces, err := writer.Write(ctx, w.module, &target.SPIRV{MaxVersion: spirvmodule.Version16}, func() error { return nil })
		w.bytes = bytes.Join(pieces, nil)
		return
	}},
	{"read SPIR-V", func(ctx context.Context, w *work) error {
		module, err := spirvmodule.Decode(w.bytes)
		if err != nil {
			return err
		}
		stream, err := reader.Open(module, reader.Options{})
		if err == nil {
			w.module, err = stream.Read(ctx)
		}
		return err
	}},
	{"expand", func(ctx context.Context, w *work) error { return ocl.Expand(ctx, w.module, ocl.ExpandOptions{}) }},
	{"write bitcode", func(ctx context.Context, w *work) (err error) {
		w.bytes, err = bitcode.Write(ctx, w.module, bitcode.Options{})
		return
	}},
	{"read bitcode", func(ctx context.Context, w *work) (err error) { w.module, err = bitcode.Read(ctx, w.bytes); return }},
	{"print text", func(ctx context.Context, w *work) (err error) {
		w.bytes, err = text.Print(ctx, w.module, text.Options{})
		return
	}},
}

// BenchmarkStages times each stage on what those before it make. Give it a count, such as -benchtime=20x.
func BenchmarkStages(b *testing.B) {
	source := manyFunctions()
	for i, timed := range stages {
		b.Run(timed.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				w := work{bytes: source}
				for j, each := range stages[:i+1] {
					if j == i {
						b.StartTimer()
					}
					if err := each.run(b.Context(), &w); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// BenchmarkSmallModule is the library's part in a typical run, which is mostly the start of the process.
func BenchmarkSmallModule(b *testing.B) {
	module := toSPIRV(b, []byte(triple+countedLoop), translator.SPIRVOptions{})
	input := toLLVM(b, module, translator.LLVMOptions{})
	b.Run("forward", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop(); {
			toSPIRV(b, input, translator.SPIRVOptions{})
		}
	})
	b.Run("reverse", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop(); {
			toLLVM(b, module, translator.LLVMOptions{})
		}
	})
}
