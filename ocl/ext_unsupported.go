package ocl

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// refuseUnsupported refuses the attributes and metadata that change what a symbol means, and that only an unsupported
// extension can carry. Mere hints, such as most of those for FPGAs, are dropped later.
func refuseUnsupported(m *ir.Module) {
	for _, g := range m.Globals {
		refuseUnsupportedSymbol(&g.Symbol)
	}
	for _, f := range m.Functions {
		refuseUnsupportedSymbol(&f.Symbol)
	}
}

func refuseUnsupportedSymbol(symbol *ir.Symbol) {
	refuse := func(mark, extension string) {
		fault.Refuse("%q has %s, which needs the extension %s, which is not supported", symbol.Name, mark, extension)
	}
	for _, attribute := range symbol.Attributes().OfFunc() {
		switch attribute.Name {
		case "VCGlobalVariable", "VCFloatControl", "VCSLMSize", "VCNamedBarrierCount", "VCStackCall", "VCSIMTCall", "VCCallable", "VCFCEntry":
			refuse("the attribute "+attribute.Name, "SPV_INTEL_vector_compute")
		}
	}
	for _, attachment := range symbol.Attachments() {
		switch attachment.Kind {
		case "sycl_explicit_simd":
			refuse("!"+attachment.Kind, "SPV_INTEL_vector_compute")
		case "ip_interface":
			refuse("!"+attachment.Kind, "SPV_INTEL_kernel_attributes")
		}
	}
}
