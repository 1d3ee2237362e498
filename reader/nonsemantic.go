package reader

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// setClass says what we make of an extended instruction set.
type setClass uint8

const (
	unknownSet setClass = iota
	standardSet
	ignoredSet // this and the rest are not semantic
	auxDataSet
	firstDebugSet // plus a [debuginfo.Set]
)

func classify(name string) setClass {
	switch set, isDebug := debuginfo.SetByName(name); {
	case isDebug:
		return firstDebugSet + setClass(set)
	case name == spv.OpenCLStdSet:
		return standardSet
	case name == target.AuxDataSet:
		return auxDataSet
	case name == "DebugInfo" || strings.HasPrefix(name, "NonSemantic."):
		return ignoredSet
	}
	return unknownSet
}

// setOf takes an extended instruction, whose shape need not have been checked.
func (s *shared) setOf(in spv.Instruction) setClass {
	if len(in) < 5 || in[3] >= uint32(len(s.ids)) {
		return unknownSet
	}
	return s.ids[in[3]].set
}

// mayBeNonSemantic rules out most instructions without a call.
func mayBeNonSemantic(op spv.Op) bool {
	return op <= spv.OpExtInst || op == spv.OpNoLine || op == spv.OpExtInstWithForwardRefsKHR
}

// isNonSemantic reports whether an instruction can be left out with no change to what the module computes. The
// instruction's shape need not have been checked.
func (d *decoder) isNonSemantic(in spv.Instruction) bool {
	switch in.Op() {
	case spv.OpNop, spv.OpLine, spv.OpNoLine:
		return true
	case spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		return d.setOf(in) >= ignoredSet
	}
	return false
}
