package prefault

func init() { growStack(false) }

// growStack has a frame as large as a translation's whole stack. To grow a deep stack, the runtime would have to read
// the tables of every function on it, each from another part of the program's file.
//
//go:noinline
func growStack(use bool) {
	if use {
		var frame [20 << 10]byte
		keep(frame[:])
	}
}

//go:noinline
func keep([]byte) {}
