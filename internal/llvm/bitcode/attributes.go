package bitcode

// How an attribute is stored in its group.
const (
	formFlag        = 0
	formInt         = 1
	formString      = 3
	formStringValue = 4
	formNoType      = 5
	formType        = 6
	formRange       = 7
	formRangeList   = 8
)

// The attributes that need more than their name.
const (
	attrAlign                 = 1
	attrByVal                 = 3
	attrNoCapture             = 11
	attrReadNone              = 20
	attrReadOnly              = 21
	attrAlignStack            = 25
	attrSRet                  = 29
	attrInAlloca              = 38
	attrDereferenceable       = 41
	attrDereferenceableOrNull = 42
	attrArgMemOnly            = 45
	attrInaccessibleOnly      = 49
	attrInaccessibleOrArgOnly = 50
	attrWriteOnly             = 52
	attrPreallocated          = 65
	attrByRef                 = 69
	attrElementType           = 77
	attrMemory                = 86
	attrCaptures              = 102
	attrDenormals             = 106
)

// functionSlot is the slot of a function's own attributes. The result's is 0, and the parameters' follow.
const functionSlot = 1<<32 - 1

// attributeNames is indexed by code. The gaps are attributes that the IR leaves out or spells otherwise.
var attributeNames = [...]string{
	1: "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias",
	10: "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn",
	"nounwind", "optsize",
	20: "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret",
	30: "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin", "cold", "optnone",
	"inalloca", "nonnull",
	40: "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent", "safestack", "argmemonly", "swiftself",
	"swifterror", "norecurse", "inaccessiblememonly",
	50: "inaccessiblemem_or_argmemonly", "", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress", "nocf_check",
	"optforfuzzing", "shadowcallstack", "speculative_load_hardening",
	60: "immarg", "willreturn", "nofree", "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid",
	"noundef", "byref",
	70: "mustprogress", "nocallback", "hot", "noprofile", "", "swiftasync", "nosanitize_coverage", "elementtype",
	"disable_sanitizer_instrumentation", "nosanitize_bounds",
	80: "allocalign", "allocptr", "", "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "", "", "optdebug", "writable",
	90: "coro_only_destroy_when_complete", "dead_on_unwind", "", "sanitize_numerical_stability", "", "hybrid_patchable",
	"sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
	100: "nodivergencesource", "sanitize_type", "", "dead_on_return", "sanitize_alloc_token", "nocreateundeforpoison",
	"", "nooutline", "flatten", "noipa",
}

func takesInt(code uint64) bool {
	return code == attrAlign || code == attrAlignStack || code == attrDereferenceable || code == attrDereferenceableOrNull
}

func takesType(code uint64) bool {
	switch code {
	case attrByVal, attrSRet, attrInAlloca, attrPreallocated, attrByRef, attrElementType:
		return true
	}
	return false
}
