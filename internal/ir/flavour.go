package ir

import "strings"

// AMDTriple is that of clang's amdgcnspirv: SPIR-V that only AMD's GPUs will run, and that may call their intrinsics.
const AMDTriple = "spirv64-amd-amdhsa"

// AMDGeneratorVersion marks that flavour in SPIR-V, as the lower half of the generator's word.
const AMDGeneratorVersion = 0xffff

// AMDIntrinsics starts the names of those intrinsics.
const AMDIntrinsics = "llvm.amdgcn."

// IsForAMD reports whether m is of the flavour of [AMDTriple].
func (m *Module) IsForAMD() bool { return strings.HasPrefix(m.Triple, AMDTriple) }
