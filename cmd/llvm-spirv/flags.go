package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/cmd/internal/specconst"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// The headings in --help.
const (
	general  = "Actions and files"
	forward  = "Writing SPIR-V"
	backward = "Writing LLVM IR (-r)"
)

func (j *job) flags() options {
	return slices.Concat(j.generalFlags(), j.forwardFlags(), j.backwardFlags(), inertFlags(), refusedFlags())
}

func (j *job) generalFlags() options {
	return options{
		valueFlag(general, "o", "write to `FILE`, or with - to the standard output (default: the input's name, with another ending)",
			func(path string) error {
				if j.output = path; path == "" {
					return errors.New("name a file")
				}
				return nil
			}),
		boolFlag(general, "r", "translate SPIR-V to LLVM IR", &j.reverse),
		boolFlag(general, "s", "write the legalized LLVM IR from which SPIR-V would be made", &j.regularize),
		boolFlag(general, "to-text", "convert binary SPIR-V to the .spt text form", &j.toText),
		boolFlag(general, "to-binary", "convert the .spt text form to binary SPIR-V", &j.toBinary),
		boolFlag(general, "spec-const-info", "list a module's specialization constants", &j.specConstInfo),
		boolFlag(general, "spirv-print-report", "list a module's version, capabilities and extensions", &j.report),
		choiceFlag(general, "spirv-error-handling", "the exit status of a failure, which is that of a signal for abort", &j.failure,
			choices[int]{{"exit", failed}, {"abort", aborted}, {"ignore", failed}}),
		boolFlag(general, "help", "print this help", &j.help),
		boolFlag("", "h", "", &j.help),
		boolFlag(general, "version", "print the version", &j.version),
	}
}

func (j *job) forwardFlags() options {
	return options{
		valueFlag(forward, "spirv-max-version", "use no SPIR-V above `VERSION`, 1.0 to 1.6", func(text string) error {
			var known bool
			if j.spirv.MaxVersion, known = spirvmodule.ParseVersion(text); !known {
				return errors.New("use 1.0 to 1.6")
			}
			return nil
		}),
		valueFlag(forward, "spirv-ext", "allow or forbid extensions, by a `LIST` such as -all,+SPV_KHR_linkonce_odr", func(list string) error {
			j.spirv.Extensions = append(j.spirv.Extensions, commaList(list)...)
			return nil
		}),
		boolFlag(forward, "spirv-text", "write the .spt text form", &j.spt),
		boolFlag(forward, "spirv-tools-dis", "write assembly that spirv-as takes", &j.assembly),
		choiceFlag(forward, "spirv-fp-contract", "let kernels fuse a product with a sum as the input says, never, or always", &j.spirv.Contraction,
			choices[translator.Contraction]{{"on", translator.ContractAsInput}, {"off", translator.ContractNever}, {"fast", translator.ContractAlways}}),
		{
			category: forward, name: "spirv-allow-unknown-intrinsics", set: j.allowIntrinsics, standsAlone: true,
			usage: "import unknown intrinsics as functions; all, or those with one of these `PREFIXES`",
		},
		boolFlag(forward, "preserve-ocl-kernel-arg-type-metadata-through-string", "keep the source's type names of kernel arguments", &j.spirv.KernelArgTypes),
		boolFlag(forward, "spirv-preserve-auxdata", "keep the attributes and metadata of functions and variables", &j.spirv.PreserveAuxData),
		choiceFlag(forward, "spirv-debug-info-version", "the instruction set for debug info", &j.spirv.DebugInfo, choices[translator.DebugInfo]{
			{"ocl-100", translator.DebugOpenCL100}, {"nonsemantic-shader-100", translator.DebugShader100}, {"nonsemantic-shader-200", translator.DebugShader200}}),
		boolFlag(forward, "spirv-allow-extra-diexpressions", "let nonsemantic-shader-100 locate variables with all the operations of version 200", &j.spirv.ExtraDebugExpressions),
		boolFlag(forward, "spirv-emit-function-ptr-addr-space", "put pointers to functions in CodeSectionINTEL", &j.spirv.FunctionPointerAddressSpace),
	}
}

func (j *job) allowIntrinsics(prefixes string) error {
	if prefixes == "true" || prefixes == "" { // the flag stood alone
		prefixes = "llvm."
	}
	j.spirv.UnknownIntrinsics = append(j.spirv.UnknownIntrinsics, commaList(prefixes)...)
	return nil
}

func (j *job) backwardFlags() options {
	return options{
		boolFlag(backward, "S", "write text, as an output name that ends in .ll also does", &j.llvm.Text),
		valueFlag(backward, "llvm-version", "write for LLVM `N`, from 14 on (default: N of a program named llvm-spirv-N, else 16 and later)",
			func(text string) (err error) {
				major, _, _ := strings.Cut(text, ".")
				if j.llvm.LLVMVersion, err = strconv.Atoi(major); err != nil || j.llvm.LLVMVersion < 14 {
					return errors.New("use a major version from 14 on")
				}
				return nil
			}),
		choiceFlag(backward, "spirv-target-env", "name builtins as this environment does", &j.llvm.TargetEnv,
			choices[translator.TargetEnv]{{"CL1.2", translator.CL12}, {"CL2.0", translator.CL20}, {"SPV-IR", translator.SPVIR}}),
		choiceFlag(backward, "spirv-builtin-format", "under SPV-IR, the form of built-in variables", &j.llvm.BuiltinGlobals,
			choices[bool]{{"function", false}, {"global", true}}),
		boolFlag(backward, "spirv-gen-kernel-arg-name-md", "give every kernel its kernel_arg_name metadata", &j.llvm.KernelArgNames),
		valueFlag(backward, "spirv-addrspace-map", "renumber SPIR's address spaces, by a `LIST` such as 0:5,2:4,4:0", j.mapSpaces),
		valueFlag(backward, "spirv-function-program-addrspace", "put functions in address space `N` (default: that of private memory)",
			func(text string) error {
				number, err := strconv.ParseUint(text, 10, 32)
				if err != nil {
					return errors.New("use the number of an address space")
				}
				j.llvm.FunctionAddressSpace = new(uint32(number))
				return nil
			}),
		valueFlag(backward, "spec-const", "set specialization constants, by a `LIST` such as \"1:i32:42 2:f32:0.5\"", func(list string) error {
			values, err := specconst.Parse(list)
			j.llvm.SpecConstants = append(j.llvm.SpecConstants, values...)
			return err
		}),
	}
}

func (j *job) mapSpaces(list string) error {
	j.llvm.AddressSpaces = map[uint32]uint32{}
	for _, pair := range commaList(list) {
		left, right, _ := strings.Cut(pair, ":")
		from, fromErr := strconv.ParseUint(left, 10, 32)
		to, toErr := strconv.ParseUint(right, 10, 32)
		if fromErr != nil || toErr != nil {
			return fmt.Errorf("%q is not FROM:TO, the numbers of two address spaces", pair)
		}
		j.llvm.AddressSpaces[uint32(from)] = uint32(to)
	}
	return nil
}

// inertFlags are the Khronos translator's for what we always do, or what cannot change a result.
func inertFlags() (flags options) {
	for _, name := range [...]string{"spirv-lower-const-expr", "spirv-verify-regularize-passes", "spirv-erase-cl-md", "spirv-expand-step"} {
		flags = append(flags, boolFlag("", name, "", new(bool)))
	}
	// It only chooses the form of llvm.fmuladd once that is not to be mad.
	return append(flags, choiceFlag("", "spirv-ext-inst", "", new(bool), choices[bool]{{"none", false}, {"OpenCL.std", true}}))
}

// refusedFlags are the Khronos translator's for what we do not do. Each is taken with the value that says what we do.
func refusedFlags() (flags options) {
	for _, each := range [...]struct{ name, ours, why string }{
		{"spirv-mem2reg", "false", "run opt -passes=mem2reg first"},
		{"spirv-debug", "false", "--spirv-tools-dis and -s show what is written"},
		{"spirv-replace-fmuladd-with-ocl-mad", "true", "llvm.fmuladd always becomes OpenCL.std's mad"},
	} {
		flags = append(flags, option{name: each.name, standsAlone: true, set: func(value string) error {
			if value != each.ours {
				return fmt.Errorf("it is not supported: %s", each.why)
			}
			return nil
		}})
	}
	return flags
}

func commaList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}
