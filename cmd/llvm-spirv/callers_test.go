package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

const poclExtensions = "+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_linkonce_odr,+SPV_KHR_expect_assume,+SPV_INTEL_fp_fast_math_mode," +
	"+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_memory_access_aliasing," +
	"+SPV_INTEL_inline_assembly,+SPV_KHR_integer_dot_product"

// dpcppExtensions has names that we never write, unpublished ones, a renamed one under both names, and one twice.
const dpcppExtensions = "-all,+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_no_integer_wrap_decoration," +
	"+SPV_KHR_float_controls,+SPV_KHR_expect_assume,+SPV_KHR_linkonce_odr,+SPV_INTEL_subgroups,+SPV_INTEL_media_block_io," +
	"+SPV_INTEL_device_side_avc_motion_estimation,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls," +
	"+SPV_INTEL_fpga_reg,+SPV_INTEL_blocking_pipes,+SPV_INTEL_function_pointers,+SPV_INTEL_kernel_attributes,+SPV_INTEL_io_pipes," +
	"+SPV_INTEL_inline_assembly,+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_float_controls2,+SPV_INTEL_vector_compute," +
	"+SPV_INTEL_fast_composite,+SPV_INTEL_arbitrary_precision_fixed_point,+SPV_INTEL_arbitrary_precision_floating_point," +
	"+SPV_INTEL_variable_length_array,+SPV_INTEL_fp_fast_math_mode,+SPV_INTEL_long_constant_composite,+SPV_INTEL_long_composites," +
	"+SPV_INTEL_arithmetic_fence,+SPV_INTEL_global_variable_decorations,+SPV_INTEL_cache_controls,+SPV_INTEL_fpga_buffer_location," +
	"+SPV_INTEL_fpga_argument_interfaces,+SPV_INTEL_fpga_invocation_pipelining_attributes,+SPV_INTEL_fpga_latency_control," +
	"+SPV_KHR_shader_clock,+SPV_INTEL_bindless_images,+SPV_INTEL_task_sequence,+SPV_INTEL_token_type,+SPV_INTEL_bfloat16_conversion," +
	"+SPV_INTEL_joint_matrix,+SPV_INTEL_hw_thread_queries,+SPV_KHR_uniform_group_instructions,+SPV_INTEL_masked_gather_scatter," +
	"+SPV_INTEL_tensor_float32_conversion,+SPV_INTEL_optnone,+SPV_KHR_non_semantic_info,+SPV_KHR_cooperative_matrix," +
	"+SPV_EXT_shader_atomic_float16_add,+SPV_INTEL_fp_max_error,+SPV_INTEL_memory_access_aliasing,+SPV_INTEL_joint_matrix"

const callerKernel = `
int step_of(int i) { return 3 * i + 1; }
kernel void k(global int *out, int n) {
  for (int i = 0; i < n; i++) atomic_add(out, step_of(i));
  printf("%d\n", n);
}`

func TestForwardCallers(t *testing.T) {
	bitcode := string(testtool.Compile(t, "clang-19", callerKernel, "-O0", "-g"))
	for _, c := range []struct {
		caller, line string
		most         spirvmodule.Version
		holds        string
	}{
		{"clang", "IN -o OUT", spirvmodule.Version10, "OpAtomicIAdd"},
		{"HIP", "--spirv-max-version=1.1 --spirv-ext=+all IN -o OUT", spirvmodule.Version11, "NoSignedWrap"},
		{"amdgcnspirv", "--spirv-max-version=1.6 --spirv-ext=+all --spirv-allow-extra-diexpressions --spirv-allow-unknown-intrinsics " +
			"--spirv-lower-const-expr --spirv-preserve-auxdata --spirv-debug-info-version=nonsemantic-shader-200 OUT -o OUT",
			spirvmodule.Version16, "NonSemantic.AuxData"},
		{"PoCL's offline compiler", "--spirv-gen-kernel-arg-name-md --spirv-max-version=1.2 --spirv-ext=" + poclExtensions + " -o OUT IN",
			spirvmodule.Version12, "SPV_KHR_no_integer_wrap_decoration"},
		{"DPC++", "-spirv-debug-info-version=nonsemantic-shader-200 -spirv-allow-unknown-intrinsics=llvm.genx.,llvm.fpbuiltin " +
			"-spirv-ext=" + dpcppExtensions + " -o OUT IN", spirvmodule.Version16, "NonSemantic.Shader.DebugInfo.200"},
		{"Julia", "-o OUT IN --spirv-debug-info-version=ocl-100 --spirv-ext=+SPV_EXT_shader_atomic_float_add --spirv-max-version=1.4",
			spirvmodule.Version14, "OpenCL.DebugInfo.100"},
		{"AdaptiveCpp", "-o=OUT -spirv-max-version=1.3 -spirv-ext=+SPV_EXT_relaxed_printf_string_address_space IN", spirvmodule.Version13, "printf"},
		{"chipStar", "--spirv-max-version=1.2 --spirv-ext=-all,+SPV_INTEL_function_pointers,+SPV_INTEL_subgroups,+SPV_KHR_bit_instructions," +
			"+SPV_EXT_shader_atomic_float_add --spirv-ext=+SPV_KHR_non_semantic_info,+SPV_INTEL_optnone IN -o OUT", spirvmodule.Version12, "SPV_INTEL_optnone"},
		{"libclc", "--spirv-max-version=1.1 -o OUT IN", spirvmodule.Version11, `"step_of" Export`},
	} {
		t.Run(c.caller, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, "IN", bitcode)
			write(t, "OUT", bitcode)
			command(t, c.line)
			binary := []byte(read(t, "OUT"))
			testtool.Validate(t, binary)
			if module, err := spirvmodule.Decode(binary); err != nil || module.Version > c.most {
				t.Errorf("the module is not SPIR-V %s or lower: %v", c.most, err)
			}
			mustHold(t, string(testtool.Run(t, binary, "spirv-dis", "-")), c.holds)
		})
	}
}

func TestPoCLLoadsAModule(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "IN", succeed(t, specialized, "llvm-spirv"))
	mustHold(t, command(t, "--spec-const-info IN"), "in the module = 2\n", "Spec const id = 8, size in bytes = 4")
	for _, env := range []string{"CL1.2", "CL2.0"} {
		succeed(t, "", "llvm-spirv", "--spec-const=7:i32:42 8:i32:0", "--spirv-target-env="+env, "--spirv-ext="+poclExtensions, "-r", "-o", "OUT", "IN")
		mustHold(t, string(testtool.Run(t, nil, "llvm-dis-19", "OUT", "-o", "-")), "store i32 42,", "store float 0.0")
	}
}

// TestClangFindsUs runs the built command as clang's driver does, for an object and for assembly.
func TestClangFindsUs(t *testing.T) {
	clang, bin := testtool.Program(t, "clang-19"), t.TempDir()
	if said, err := exec.Command("go", "build", "-o", filepath.Join(bin, "llvm-spirv"), ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	if err := os.Symlink("llvm-spirv", filepath.Join(bin, "llvm-spirv-19")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Chdir(t.TempDir())
	write(t, "k.cl", callerKernel)
	testtool.Run(t, nil, clang, "--target=spirv64", "-c", "k.cl", "-o", "k.spv")
	testtool.Validate(t, []byte(read(t, "k.spv")))
	testtool.Run(t, nil, clang, "--target=spirv64", "-S", "k.cl", "-o", "k.s")
	if assembly := read(t, "k.s"); !strings.Contains(assembly, "; Generator: 0;") || !strings.Contains(assembly, "OpEntryPoint Kernel") {
		t.Errorf("this assembly is not ours:\n%s", assembly)
	}
}
