// Package amdsim runs our gfx942 code objects on MGPUSim's instruction decoder and CDNA3 emulator. It has only tests, and
// is a module of its own so that the simulator is no dependency of the project's.
package amdsim
