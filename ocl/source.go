package ocl

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The named metadata that describes a module.
const (
	namedSource           = "spirv.Source"
	namedSourceExtensions = "spirv.SourceExtension"
	namedMemoryModel      = "spirv.MemoryModel"
	namedVersion          = "opencl.ocl.version"
	namedCXXVersion       = "opencl.cxx.version"
	namedSPIRVersion      = "opencl.spir.version"
	namedExtensions       = "opencl.used.extensions"
	namedFeatures         = "opencl.used.optional.core.features"
	namedContract         = "opencl.enable.FP_CONTRACT"
)

// OpSource counts OpenCL's versions so.
const (
	versionMajor = 100000
	versionMinor = 1000
)

func hasNamed(m *ir.Module, name string) bool {
	return slices.ContainsFunc(m.Named, func(named ir.NamedMetadata) bool { return named.Name == name })
}

// namedPair returns the two numbers in the first node of a name. A linked module has a node for each of its parts.
func namedPair(m *ir.Module, name string) (first, second uint32, ok bool) {
	node := ir.NewTuple(m.NamedNodes(name)...).Op(0)
	x, hasFirst := node.Op(0).AsInt()
	y, hasSecond := node.Op(1).AsInt()
	return uint32(x), uint32(y), hasFirst && hasSecond
}

// readSource moves the source language from the metadata to m.Source.
func readSource(m *ir.Module) {
	if language, version, ok := namedPair(m, namedSource); ok && spv.KindSourceLanguage.Enumerant(language) != nil {
		m.Source.Language, m.Source.Version = spv.SourceLanguage(language), version
	} else if major, minor, ok := namedPair(m, namedCXXVersion); ok {
		m.Source.Language, m.Source.Version = spv.SourceLanguageCPPForOpenCL, major*versionMajor+minor*versionMinor
		if major >= 2000 { // a year
			m.Source.Version = major * 100
		}
	} else if major, minor, ok := namedPair(m, namedVersion); ok {
		m.Source.Language, m.Source.Version = spv.SourceLanguageOpenCLC, major*versionMajor+minor*versionMinor
	}
	for _, node := range slices.Concat(m.NamedNodes(namedExtensions), m.NamedNodes(namedSourceExtensions)) {
		for _, extension := range node.Elements() {
			if name := extension.AsString(); name != "" {
				m.Source.Extensions = append(m.Source.Extensions, name)
			}
		}
	}
	slices.Sort(m.Source.Extensions)
	m.Source.Extensions = slices.Compact(m.Source.Extensions)
	for _, name := range [...]string{namedSource, namedSourceExtensions, namedVersion, namedCXXVersion, namedSPIRVersion, namedExtensions, namedFeatures} {
		m.SetNamed(name)
	}
}

// writeSource is the inverse of [readSource]. Drivers take a module for OpenCL's only if it states OpenCL's versions.
func writeSource(m *ir.Module, env Env) {
	source := m.Source
	m.Source = ir.Source{}
	pair := func(name string, first, second uint32) { m.SetNamed(name, numbersNode(m.Types, first, second)) }
	addressing := spv.AddressingModelPhysical64
	if m.Layout.PointerBits == 32 {
		addressing = spv.AddressingModelPhysical32
	}
	pair(namedMemoryModel, uint32(addressing), uint32(spv.MemoryModelOpenCL))
	if source.Language != spv.SourceLanguageUnknown {
		pair(namedSource, uint32(source.Language), source.Version)
	}
	major, minor := uint32(2), uint32(0)
	switch {
	case source.Language == spv.SourceLanguageOpenCLC && source.Version >= versionMajor:
		major, minor = source.Version/versionMajor, source.Version%versionMajor/versionMinor
	case source.Language == spv.SourceLanguageCPPForOpenCL && source.Version == 202100:
		major = 3
		pair(namedCXXVersion, 2021, 0)
	case source.Language == spv.SourceLanguageCPPForOpenCL:
		pair(namedCXXVersion, 1, 0)
	case env == CL12:
		major, minor = 1, 2
	}
	pair(namedVersion, major, minor)
	if major < 2 {
		pair(namedSPIRVersion, 1, 2)
	} else {
		pair(namedSPIRVersion, 2, 0)
	}
	extensions := ir.NewTuple()
	for _, name := range source.Extensions {
		extensions.Append(ir.NewString(name))
	}
	m.SetNamed(namedExtensions, extensions)
}
