package amdsim

import (
	"encoding/binary"
	"os"
	"reflect"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A launch is one kernel of testdata/kernels.cl. Its first parameter is the buffer that must end as want.
type launch struct {
	kernel string
	grid   grid
	args   []any // slices become buffers; localBytes, local memory; anything else is passed by value
	want   any   // a slice
}

type localBytes int

func (l launch) run(t *testing.T, codeObject []byte) {
	defer func() {
		if failure := recover(); failure != nil {
			t.Error(failure)
		}
	}()
	d, err := load(codeObject)
	if err != nil {
		t.Fatal(err)
	}
	k, out := d.kernel(l.kernel), d.allocate(make([]byte, binary.Size(l.want)))
	explicit, local := encode(out), int(k.LocalBytes)
	for _, arg := range l.args {
		if size, isLocal := arg.(localBytes); isLocal {
			local = (local + 15) &^ 15
			arg, local = uint32(local), local+int(size)
		} else if reflect.TypeOf(arg).Kind() == reflect.Slice {
			arg = d.allocate(encode(arg))
		}
		align := reflect.TypeOf(arg).Align()
		if reflect.TypeOf(arg).Kind() == reflect.Array { // which stands for a vector
			align = binary.Size(arg)
		}
		explicit = append(padded(explicit, align), encode(arg)...)
	}
	d.launch(k, l.grid, explicit, local)

	count := reflect.ValueOf(l.want).Len()
	got := reflect.MakeSlice(reflect.TypeOf(l.want), count, count).Interface()
	if _, err := binary.Decode(d.memory[out:], binary.LittleEndian, got); err != nil || !reflect.DeepEqual(got, l.want) {
		t.Errorf("got  %v, %v\nwant %v", got, err, l.want)
	}
}

func TestKernelsComputeKnownValues(t *testing.T) {
	source, err := os.ReadFile("testdata/kernels.cl")
	if err != nil {
		t.Fatal(err)
	}
	options := translator.AMDGPUOptions{Target: "gfx942", Clang: testtool.Program(t, "clang-22"), ROCmPath: testtool.CUDA.Path(t)}
	for _, route := range []struct {
		name, clang string
		flags       []string
		viaSPIRV    bool
	}{
		{"optimized SPIR-V", "clang-19", []string{"-O2"}, true},
		{"unoptimized LLVM", "clang-22", []string{"-O2", "-Xclang", "-disable-llvm-passes"}, false},
	} {
		t.Run(route.name, func(t *testing.T) {
			input, err := testtool.Compile(t, route.clang, string(source), route.flags...), error(nil)
			if route.viaSPIRV {
				if input, err = translator.ToSPIRV(t.Context(), input, translator.SPIRVOptions{}); err != nil {
					t.Fatal(err)
				}
			}
			codeObject, err := translator.ToAMDGPU(t.Context(), input, options)
			if err != nil {
				t.Fatal(err)
			}
			for _, l := range launches() {
				t.Run(l.kernel, func(t *testing.T) { l.run(t, codeObject) })
			}
		})
	}
}
