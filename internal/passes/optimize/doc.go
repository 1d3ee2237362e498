// Package optimize improves canonical IR for the targets: it inlines calls, moves private variables into values, and
// folds what those two make plain.
package optimize
