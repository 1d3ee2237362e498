package translator

import (
	"maps"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl"
)

func (o *LLVMOptions) mapsSpaces() bool {
	return len(o.AddressSpaces) > 0 || o.FunctionAddressSpace != nil
}

func (o *LLVMOptions) checkSpaces() {
	const highestInLLVM = 1<<24 - 1
	if !o.mapsSpaces() {
		return
	}
	if o.LLVMVersion == oldestLLVM {
		badOption("address spaces cannot be renumbered for LLVM %d", oldestLLVM)
	}
	for _, space := range slices.Sorted(maps.Keys(o.AddressSpaces)) {
		if space > uint32(ir.SpaceCode) || o.AddressSpaces[space] > highestInLLVM {
			badOption("address space %d cannot become %d: SPIR has 0 to %d, and LLVM 0 to %d", space, o.AddressSpaces[space], ir.SpaceCode, highestInLLVM)
		}
	}
	if program := o.spaceMap().Program; program > highestInLLVM {
		badOption("functions cannot be in address space %d: LLVM has 0 to %d", program, highestInLLVM)
	}
}

func (o *LLVMOptions) spaceMap() ocl.SpaceMap {
	spaces := ocl.SpaceMap{Numbers: map[ir.Space]ir.Space{}, Program: ir.Space(o.AddressSpaces[uint32(ir.SpacePrivate)])}
	for space, number := range o.AddressSpaces {
		spaces.Numbers[ir.Space(space)] = ir.Space(number)
	}
	if o.FunctionAddressSpace != nil {
		spaces.Program = ir.Space(*o.FunctionAddressSpace)
	}
	return spaces
}
