// Package llir connects the translator to github.com/llir/llvm, with which Go programs build and read LLVM IR.
//
// That library speaks LLVM 14: its pointers are typed, and it keeps the sign of a NaN but not its payload.
package llir

import (
	"context"
	"fmt"

	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/spirvbridge/spirvbridge/translator"
)

const llvmVersion = 14

// Load checks a module, and returns it as the translator's. As printing does, it numbers the module's unnamed values, so
// no other goroutine may use the module meanwhile. The line of an error is one of module.String().
func Load(ctx context.Context, module *ir.Module, options translator.LoadOptions) (loaded *translator.Module, err error) {
	defer catch(&err, translator.Invalid, "the module is incomplete")
	return translator.Load(ctx, []byte(module.String()), options)
}

// From returns a module of the translator's as one of llir's. It sets the options' LLVMVersion and Text itself.
func From(ctx context.Context, module *translator.Module, options translator.LLVMOptions) (parsed *ir.Module, err error) {
	const unreadable = "llir/llvm cannot read the module"
	options.LLVMVersion, options.Text = llvmVersion, true
	text, err := module.ToLLVM(ctx, options)
	if err != nil {
		return nil, err
	}
	defer catch(&err, translator.Unsupported, unreadable)
	parsed, err = asm.ParseBytes(module.Name(), text)
	if err != nil {
		return nil, failure(translator.Unsupported, unreadable, err.Error())
	}
	mendExchanges(parsed)
	return parsed, nil
}

// mendExchanges corrects the parser, which makes the flag that a cmpxchg returns an i8.
func mendExchanges(module *ir.Module) {
	for _, f := range module.Funcs {
		for _, block := range f.Blocks {
			for _, instruction := range block.Insts {
				if exchange, ok := instruction.(*ir.InstCmpXchg); ok {
					exchange.Typ = types.NewStruct(exchange.New.Type(), types.I1)
				}
			}
		}
	}
}

// catch, deferred, makes an error of the panics with which llir reports what it cannot do.
func catch(err *error, kind translator.ErrorKind, what string) {
	if raised := recover(); raised != nil {
		*err = failure(kind, what, fmt.Sprint(raised))
	}
}

func failure(kind translator.ErrorKind, what, cause string) error {
	return &translator.Error{Kind: kind, Message: fmt.Sprintf("%s: %.200q", what, cause)}
}
