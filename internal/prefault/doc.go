// Package prefault, imported by a command for its effect, spares it page faults. It has the kernel map the start of the
// heap in one call, on another core, and grows the stack in one step.
//
// A small translation spends more time in page faults than in translating. The package imports almost nothing, so that
// it runs before the other packages' initializers allocate.
package prefault
