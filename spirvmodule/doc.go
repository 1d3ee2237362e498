// Package spirvmodule holds a SPIR-V module as data: its encodings, its
// grammar, and the version, capabilities and extensions that it needs.
//
// The opcodes, operand kinds and extended instruction sets are generated from
// Khronos's JSON grammars. The pointers and slices that look-ups return are
// shared, so callers must not change them.
package spirvmodule

//go:generate go run ./internal/grammargen
