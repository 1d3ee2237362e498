// Package optimizers checks that a driver's optimizer cannot make a translation compute anything but what its input did.
//
// Each file in testdata is a module whose kernel @k takes one buffer of i32, with "gptr" for a global pointer. Its
// comments say how to run it:
//
//	; allow: SPV_INTEL_memory_access_aliasing   extensions, if any
//	; group: 4                                  the work-items of the one group, if more than 1
//	; run: 1 2 3 -> 1 ? 7                       the buffer before and after; ? is any value
package optimizers
