package tests

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func TestAnInitializerHoldsTheAddressOfAByte(t *testing.T) {
	testtool.Validate(t, toSPIRV(t, []byte(triple+`@flag = addrspace(1) global i8 1
		@table = addrspace(1) global [1 x ptr addrspace(1)] [ptr addrspace(1) @flag]`), translator.SPIRVOptions{}))
}
