package text

// The versions of LLVM whose text we write.
const (
	oldestLLVM  = 14
	defaultLLVM = 16
	newestLLVM  = 23
)

// attributeSince returns the first LLVM, from the oldest on, that knows an attribute, or 0 if none does.
func attributeSince(name string) int {
	switch name {
	case "align", "alignstack", "allocsize", "alwaysinline", "argmemonly", "builtin", "byref", "byval", "cold", "convergent",
		"dereferenceable", "dereferenceable_or_null", "disable_sanitizer_instrumentation", "elementtype", "hot", "immarg",
		"inaccessiblemem_or_argmemonly", "inaccessiblememonly", "inalloca", "inlinehint", "inreg", "jumptable", "minsize",
		"mustprogress", "naked", "nest", "noalias", "nobuiltin", "nocallback", "nocapture", "nocf_check", "noduplicate", "nofree",
		"noimplicitfloat", "noinline", "nomerge", "nonlazybind", "nonnull", "noprofile", "norecurse", "noredzone", "noreturn",
		"nosanitize_coverage", "nosync", "noundef", "nounwind", "null_pointer_is_valid", "optforfuzzing", "optnone", "optsize",
		"preallocated", "readnone", "readonly", "returned", "returns_twice", "safestack", "sanitize_address",
		"sanitize_hwaddress", "sanitize_memory", "sanitize_memtag", "sanitize_thread", "shadowcallstack", "signext",
		"speculatable", "speculative_load_hardening", "sret", "ssp", "sspreq", "sspstrong", "strictfp", "swiftasync",
		"swifterror", "swiftself", "uwtable", "vscale_range", "willreturn", "writeonly", "zeroext":
		return 14
	case "allocalign", "allockind", "allocptr", "fn_ret_thunk_extern", "nosanitize_bounds", "presplitcoroutine":
		return 15
	case "memory", "skipprofile":
		return 16
	case "nofpclass":
		return 17
	case "coro_only_destroy_when_complete", "dead_on_unwind", "optdebug", "writable":
		return 18
	case "hybrid_patchable", "initializes", "range", "sanitize_numerical_stability":
		return 19
	case "coro_elide_safe", "nodivergencesource", "noext", "sanitize_realtime", "sanitize_realtime_blocking", "sanitize_type":
		return 20
	case "captures", "dead_on_return":
		return 21
	case "nocreateundeforpoison", "sanitize_alloc_token":
		return 22
	case "denormal_fpenv", "flatten", "noipa", "nooutline":
		return 23
	}
	return 0
}
