package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/extension"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const shaderAdvice = "only OpenCL kernels can be translated"

// readPreamble reads what the module says of itself, and refuses one that is not for OpenCL.
func (d *decoder) readPreamble() {
	for _, d.at = range d.topLevel {
		switch in := d.instruction(d.at); in.Op() {
		case spv.OpExtension:
			d.readExtension(literalString(in[1:]))
		case spv.OpCapability:
			d.readCapability(spv.Capability(in[1]))
		case spv.OpExtInstImport:
			d.sets[in[1]] = literalString(in[2:])
			d.ids[in[1]].set = classify(d.sets[in[1]])
		case spv.OpMemoryModel:
			d.readMemoryModel(spv.AddressingModel(in[1]), spv.MemoryModel(in[2]))
		case spv.OpSource:
			if d.module.Source.Language == spv.SourceLanguageUnknown {
				d.module.Source.Language, d.module.Source.Version = spv.SourceLanguage(in[1]), in[2]
			}
		case spv.OpSourceExtension:
			d.module.Source.Extensions = append(d.module.Source.Extensions, literalString(in[1:]))
		}
	}
	if d.module.Triple == "" {
		d.at = spv.HeaderWords
		d.raise(fault.Invalid, "the module has no OpMemoryModel")
	}
}

// readCapability refuses the features that we know and do not translate. Parts of them look like hints or plain handles.
func (d *decoder) readCapability(capability spv.Capability) {
	for _, name := range spv.KindCapability.Enumerant(uint32(capability)).Extensions {
		d.refuseUnsupported("the capability "+capability.String()+" of the extension", name)
	}
}

func (d *decoder) refuseUnsupported(what, name string) {
	if row, found := extension.Find(name); found && row.Support == extension.Listed {
		d.refuse("the module uses %s %s, which is not supported", what, row.Name)
	}
}

func (d *decoder) readExtension(name string) {
	d.refuseUnsupported("the extension", name)
	_, known := spv.ExtensionByName(name)
	if !known {
		d.refuse("unknown extension %q", name)
	}
	if allowed := d.options.AllowedExtension; allowed != nil && !allowed(extension.Name(name)) {
		refusal := fault.New(fault.Unsupported, "the module uses the extension %s", name)
		refusal.Word, refusal.Missing.Extension = int(d.at), name
		panic(refusal)
	}
}

func (d *decoder) readMemoryModel(addressing spv.AddressingModel, memory spv.MemoryModel) {
	switch {
	case memory == spv.MemoryModelGLSL450 || memory == spv.MemoryModelVulkan:
		d.refuse("this is a shader module (memory model %s): %s", memory, shaderAdvice)
	case addressing == spv.AddressingModelPhysical32:
		d.module.TargetSPIR(32)
	case addressing == spv.AddressingModelPhysical64:
		d.module.TargetSPIR(64)
		if uint16(d.source.Generator) == ir.AMDGeneratorVersion {
			d.module.Triple = ir.AMDTriple
		}
	default:
		d.refuse("the addressing model is %s, but OpenCL has only Physical32 and Physical64", addressing)
	}
}
