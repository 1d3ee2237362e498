// Package randomir generates whole LLVM programs with defined behaviour, each from a seed, and runs them on the host.
//
// A program is a kernel with its own functions and variables, for one work-item:
//
//	spir_kernel void @p7(ptr addrspace(1) %out, ptr addrspace(2) %in)
//
// Out starts as [OutputSize] zeros, and in holds [Input]. What the program computes, it folds into out as it goes, so a
// trap leaves a record too. Its variables keep their values from one launch to the next.
//
// The generator writes text, and shares no code with what it tests.
package randomir

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
)

// The sizes of a kernel's buffers in bytes, and how many times a test launches it.
const (
	OutputSize = 512
	InputSize  = 128
	Launches   = 4
)

// Features are what programs may do beyond arithmetic, control flow, calls, and memory in OpenCL's address spaces.
type Features uint

// The features.
const (
	OddTypes     Features = 1 << iota // integers and vectors of sizes that OpenCL lacks
	Poison                            // operations that make poison, under a freeze or a select
	Traps                             // at any depth of calls
	AliasScopes                       // that hold for one round of a loop
	LibraryNames                      // functions that are named as libc's, and do something else
	FlatGlobals                       // variables in address space 0, as C has them
	GrowingStack                      // allocas that outlive a round of their loop, or have a variable size
	OddLayout                         // a data layout that aligns i128 to 16 bytes

	// Portable is all that every target has to translate. The rest it may refuse.
	Portable = OddTypes | Poison | Traps | AliasScopes | LibraryNames | FlatGlobals
)

// FeatureNames are those of the bits of [Features], from the lowest.
var FeatureNames = [...]string{"types", "poison", "traps", "scopes", "names", "flat", "stack", "layout"}

// Kernel returns the name of a program's kernel.
func Kernel(seed uint64) string { return fmt.Sprint("p", seed) }

// Input returns what a program reads in one of its launches. The first word is 1, which no optimizer can know.
func Input(seed uint64, launch int) []byte {
	random, data := rand.New(rand.NewPCG(seed, uint64(launch)+1)), make([]byte, InputSize)
	edges := [...]uint32{0, 1, 1<<31 - 1, 1 << 31, 1<<32 - 1}
	for at := 0; at < InputSize; at += 4 {
		word := random.Uint32()
		if random.IntN(4) == 0 {
			word = edges[random.IntN(len(edges))]
		}
		binary.LittleEndian.PutUint32(data[at:], word)
	}
	binary.LittleEndian.PutUint32(data, 1)
	return data
}

// Module returns the text of one module that holds a program for each seed. A program does not depend on the others.
func Module(features Features, seeds ...uint64) []byte {
	m := &module{features: features, shared: map[string]bool{}}
	wide := ""
	if features&OddLayout != 0 {
		wide = "-i128:128"
	}
	fmt.Fprintf(&m.text, "target datalayout = \"e-i64:64%s-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1\"\n", wide)
	m.text.WriteString("target triple = \"spir64-unknown-unknown\"\n")
	for _, seed := range seeds {
		(&generator{Rand: rand.New(rand.NewPCG(seed, 0)), module: m, prefix: Kernel(seed)}).program()
	}
	return []byte(m.text.String())
}

// module is what programs share.
type module struct {
	features Features
	text     strings.Builder
	shared   map[string]bool // the declarations and definitions that any program may need, once they are written
	nodes    int             // of metadata
}

func (m *module) has(feature Features) bool { return m.features&feature != 0 }

// top writes something outside any function.
func (m *module) top(format string, args ...any) { fmt.Fprintf(&m.text, format+"\n", args...) }

// share is top for what a module holds only once.
func (m *module) share(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !m.shared[text] {
		m.shared[text] = true
		m.top("%s", text)
	}
}

// generator writes one program.
type generator struct {
	*rand.Rand
	*module
	*body
	prefix    string
	names     int
	palette   []*typ // few, so that objects often have the same type
	variables []place
	functions []*function
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// symbol returns a new name for a function, a variable or a type.
func (g *generator) symbol(kind string) string {
	g.names++
	return fmt.Sprintf("%s.%s%d", g.prefix, kind, g.names)
}

func (g *generator) program() {
	for range 5 {
		g.palette = append(g.palette, g.newType())
	}
	for range 1 + g.IntN(3) {
		g.variables = append(g.variables, g.variable(g.objectType(), pick(g, global, global, constant, private)))
	}
	for range g.IntN(4) {
		g.functions = append(g.functions, g.helper())
	}
	g.kernel()
}
