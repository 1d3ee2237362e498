package bitcode

import "github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"

// The abbreviations of the info block, for each kind of block in the order of [abbreviations].
const (
	abbrevLoad = iota
	abbrevStore
	abbrevBinary
	abbrevBinaryFlags
	abbrevCast
	abbrevGEP
	abbrevCall
	abbrevJump
	abbrevLocation
	abbrevLocationAgain
)

const (
	abbrevSetType = iota
	abbrevInteger
	abbrevNull
	abbrevString
)

const (
	abbrevValueName = iota
	abbrevBlockName
)

// The widths of abbreviation IDs.
const (
	plainWidth    = 3
	functionWidth = 4
)

// abbreviations has VBR(6) wherever a draft may leave a gap.
func abbreviations() bitstream.Info {
	code, array, number := bitstream.Literal, bitstream.Array(), bitstream.VBR(6)
	typeID, align, flag := number, bitstream.VBR(4), bitstream.Fixed(1)
	operation := bitstream.Fixed(4)
	return bitstream.Info{
		blockFunction: {
			abbrevLoad:          {code(funcLoad), number, typeID, align, flag},
			abbrevStore:         {code(funcStore), number, number, align, flag},
			abbrevBinary:        {code(funcBinary), number, number, operation},
			abbrevBinaryFlags:   {code(funcBinary), number, number, operation, bitstream.Fixed(8)},
			abbrevCast:          {code(funcCast), number, typeID, operation},
			abbrevGEP:           {code(funcGEP), flag, typeID, array, number},
			abbrevCall:          {code(funcCall), number, bitstream.Fixed(18), array, number},
			abbrevJump:          {code(funcBr), number},
			abbrevLocation:      {code(funcLocation), bitstream.VBR(8), number, number, number, flag},
			abbrevLocationAgain: {code(funcLocationAgain)},
		},
		blockConstants: {
			abbrevSetType: {code(constSetType), typeID},
			abbrevInteger: {code(constInteger), bitstream.VBR(8)},
			abbrevNull:    {code(constNull)},
			abbrevString:  {code(constString), array, bitstream.Fixed(8)},
		},
		blockNames: {
			abbrevValueName: {code(nameValue), number, array, bitstream.Char6()},
			abbrevBlockName: {code(nameBlock), bitstream.VBR(8), array, bitstream.Char6()},
		},
	}
}
