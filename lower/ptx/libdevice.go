package ptx

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// libraryPrefix comes before libdevice's names in the module.
const libraryPrefix = "libdevice."

// callLibdevice calls the function of OpenCL's name, for those whose errors and special cases are within OpenCL's rules.
func (s *selector) callLibdevice(v *ir.Value) *ir.Value {
	switch std := v.Builtin().Std; std {
	case spv.OpenCLStdAcos, spv.OpenCLStdAcosh, spv.OpenCLStdAsin, spv.OpenCLStdAsinh, spv.OpenCLStdAtan, spv.OpenCLStdAtan2,
		spv.OpenCLStdAtanh, spv.OpenCLStdCbrt, spv.OpenCLStdCos, spv.OpenCLStdCosh, spv.OpenCLStdCospi, spv.OpenCLStdErf,
		spv.OpenCLStdErfc, spv.OpenCLStdExp, spv.OpenCLStdExp2, spv.OpenCLStdExp10, spv.OpenCLStdExpm1, spv.OpenCLStdFmod,
		spv.OpenCLStdHypot, spv.OpenCLStdLdexp, spv.OpenCLStdLgamma, spv.OpenCLStdLog, spv.OpenCLStdLog2, spv.OpenCLStdLog10,
		spv.OpenCLStdLog1p, spv.OpenCLStdPow, spv.OpenCLStdRemainder, spv.OpenCLStdSin, spv.OpenCLStdSinh, spv.OpenCLStdSinpi,
		spv.OpenCLStdTan, spv.OpenCLStdTanh, spv.OpenCLStdTgamma:
		args := v.Args
		if std == spv.OpenCLStdLdexp {
			args = []*ir.Value{args[0], s.Builtin(ir.Builtin{Op: spv.OpSConvert, Saturated: true}, s.Types.I32, args[1])}
		}
		name := libraryPrefix + "__nv_" + std.String() + pick(v.Type.Bits == 32, "f", "")
		return s.Call(s.module.Declare(name, s.Types.Func(v.Type, ir.TypesOf(args), false), nil), args...)
	}
	return nil
}

// libdevicePaths lists where to look.
func (l *lowering) libdevicePaths() []string {
	if l.Libdevice != "" {
		return []string{l.Libdevice}
	}
	var paths []string
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"} {
		if root != "" {
			paths = append(paths, filepath.Join(root, "nvvm", "libdevice", "libdevice.10.bc"))
		}
	}
	return paths
}

func (l *lowering) readLibdevice(ctx context.Context, wanted string) *ir.Module {
	paths := l.libdevicePaths()
	for _, path := range paths {
		library, err := parsedLibrary(ctx, path)
		if os.IsNotExist(err) {
			continue
		}
		if fault.Check(ctx.Err()); err != nil {
			panic(fault.NoTool(fault.Libdevice, "cannot read libdevice at %s (%v): install it again", path, err))
		}
		return library
	}
	panic(fault.NoTool(fault.Libdevice, "%s needs NVIDIA's libdevice, which is not at %s: install the CUDA toolkit or conda-forge's cuda-nvvm-tools and set CUDA_HOME",
		wanted, strings.Join(paths, " or ")))
}

// libraries holds the files that this process has parsed, by path. Linking only reads them.
var libraries struct {
	sync.Mutex
	byPath map[string]parsedFile
}

type parsedFile struct {
	module   *ir.Module
	size     int64
	modified time.Time
}

// parsedLibrary reads a file again only if it has changed. Failures are not remembered.
func parsedLibrary(ctx context.Context, path string) (*ir.Module, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	libraries.Lock()
	defer libraries.Unlock()
	if known := libraries.byPath[path]; known.size == info.Size() && known.modified.Equal(info.ModTime()) {
		return known.module, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	library, err := bitcode.Read(ctx, data)
	if err != nil {
		return nil, err
	}
	if libraries.byPath == nil {
		libraries.byPath = map[string]parsedFile{}
	}
	libraries.byPath[path] = parsedFile{library, info.Size(), info.ModTime()}
	return library, nil
}

func isLibrary(f *ir.Function) bool { return strings.HasPrefix(f.Name, libraryPrefix) }

func (l *lowering) linkLibdevice(ctx context.Context, m *ir.Module) {
	first := slices.IndexFunc(m.Functions, func(f *ir.Function) bool { return isLibrary(f) && f.IsDeclaration() })
	if first < 0 {
		return
	}
	library := l.readLibdevice(ctx, strings.TrimPrefix(m.Functions[first].Name, libraryPrefix+"__nv_"))
	defined, err := link.Import(m, library, link.Options{Prefix: libraryPrefix, Spaces: map[ir.Space]ir.Space{0: ir.SpaceGeneric}})
	fault.Check(err)
	for _, f := range defined {
		f.SortBlocks()
		f.Rewrite(l.adopt)
		spaces.Infer(f)
		finish(f)
	}
	fault.Check(optimize.Inline(ctx, m, optimize.InlineOptions{Choose: func(f *ir.Function) optimize.Choice {
		return pick(isLibrary(f) && !f.Attributes().OfFunc().Has("noinline"), optimize.IfItPays, optimize.Never)
	}}))
}

// adopt translates an instruction of libdevice, in which variables are generic and intrinsics are NVIDIA's.
func (l *lowering) adopt(b *ir.Builder, v *ir.Value) *ir.Value {
	callee := v.Callee()
	switch {
	case v.Op == ir.OpAlloca:
		return b.Cast(ir.OpAddrSpaceCast, b.Alloca(v.Elem).SetAlign(v.Align()), v.Type)
	case callee == nil || !callee.IsDeclaration() || callee.Operation == spv.OpCopyMemorySized:
		return v
	case callee.Name == libraryPrefix+"__nvvm_reflect":
		switch question, _ := expand.ConstantString(l.module.Layout, v.Args[1]); question {
		case "__CUDA_ARCH":
			return b.I32(10 * int64(l.Target.sm))
		case "__CUDA_PREC_SQRT":
			return b.I32(1)
		}
		return b.I32(0) // __CUDA_FTZ among them
	}
	result := intrinsic(b, callee.Intrinsic, v.Type, v.CallArgs())
	if result == nil {
		fault.Refuse("this release of libdevice calls %s, which is not supported", callee.Name)
	}
	return result
}

func intrinsic(b *ir.Builder, name string, t *ir.Type, a []*ir.Value) *ir.Value {
	words := b.Types.Vector(b.Types.I32, 2)
	switch name {
	case "llvm.copysign":
		return instruction(b, "copysign"+suffix('f', t), t, a[1], a[0])
	case "llvm.ctlz", "llvm.nvvm.clz.i", "llvm.nvvm.clz.ll":
		return b.Resize(count(b, "clz", a[0]), t, false)
	case "llvm.nvvm.d2i.lo", "llvm.nvvm.d2i.hi":
		return b.Extract(b.Cast(ir.OpBitcast, a[0], words), pick(name == "llvm.nvvm.d2i.lo", 0, 1))
	case "llvm.nvvm.lohi.i2d":
		return b.Cast(ir.OpBitcast, b.Compose(words, a...), t)
	}
	// The others are named much as instructions are: llvm.nvvm.fma.rn.ftz.f, llvm.nvvm.d2ui.rz.
	operation, rest, _ := strings.Cut(strings.TrimPrefix(name, "llvm.nvvm."), ".")
	modifiers := "." + rest[:max(0, strings.LastIndexByte(rest, '.'))]
	modifiers = strings.TrimSuffix(modifiers, ".")
	switch operation {
	case "add", "mul", "fma", "div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh":
		return instruction(b, operation+modifiers+suffix('f', t), t, a...)
	case "fabs", "fmin", "fmax":
		return instruction(b, operation[1:]+modifiers+suffix('f', t), t, a...)
	case "abs", "min", "max", "mulhi":
		return instruction(b, pick(operation == "mulhi", "mul.hi", operation)+suffix(signClass(!strings.HasPrefix(rest, "u")), t), t, a...)
	case "round":
		return roundToInteger(b, ".rni"+modifiers, a[0])
	case "trunc":
		return roundToInteger(b, ".rzi"+modifiers, a[0])
	case "floor":
		return roundToInteger(b, ".rmi"+modifiers, a[0])
	case "ceil":
		return roundToInteger(b, ".rpi"+modifiers, a[0])
	case "saturate":
		return instruction(b, "cvt"+modifiers+".sat"+suffix('f', t)+suffix('f', t), t, a...)
	case "d2f":
		return instruction(b, "cvt."+rest+".f32.f64", t, a...)
	case "f2i", "f2ui", "f2ll", "f2ull", "d2i", "d2ui", "d2ll", "d2ull":
		return instruction(b, "cvt."+rest[:2]+"i"+rest[2:]+suffix(signClass(operation[2] != 'u'), t)+suffix('f', a[0].Type), t, a...)
	case "i2f", "ui2f", "ll2f", "ull2f", "i2d", "ui2d", "ll2d", "ull2d":
		return instruction(b, "cvt."+rest+suffix('f', t)+suffix(signClass(operation[0] != 'u'), a[0].Type), t, a...)
	}
	return nil
}
