/* spirvbridge: SPIR-V and LLVM IR, to each other and to OpenCL C, PTX and AMDGPU code.
 *
 * Errors.    A function that can fail returns a status. If that is not SPIRVBRIDGE_OK, its results are NULL, and *error is
 *            set, unless error is NULL. No function exits or prints.
 * Ownership. Inputs are copied, or read only during the call. The caller frees each module, output and error with the
 *            function for its type, which also takes NULL.
 * Options.   A NULL pointer, and a field that is zero or NULL, mean the default. Set struct_size to the size of the struct:
 *            later versions add fields at the end. Structs that the library fills in grow in the same way.
 * Threads.   Any thread may call any function, on the same module too. A module never changes.
 * fork.      A child can use the library, but not the modules of its parent.
 */
#ifndef SPIRVBRIDGE_H
#define SPIRVBRIDGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spirvbridge_status {
  SPIRVBRIDGE_OK = 0,
  SPIRVBRIDGE_INVALID = 1,      /* the input is damaged, or breaks its format's rules */
  SPIRVBRIDGE_UNSUPPORTED = 2,  /* it is sound, but cannot be translated with these options, or at all */
  SPIRVBRIDGE_TOO_LARGE = 3,    /* it is past a limit of ours or of SPIR-V's */
  SPIRVBRIDGE_INTERNAL = 4,     /* a fault of the library, or of a program that it ran */
  SPIRVBRIDGE_BAD_ARGUMENT = 5, /* a wrong option, pointer or module */
  SPIRVBRIDGE_MISSING_TOOL = 6  /* an outside program or library is absent, or too old */
} spirvbridge_status;

typedef struct spirvbridge_error {
  spirvbridge_status kind;
  const char *message;           /* in UTF-8, with the place in the input */
  const char *missing_extension; /* one to allow that would let the translation go on, or "" */
  uint32_t missing_version;      /* the least max_version that would, or 0 */
} spirvbridge_error;

void spirvbridge_error_free(spirvbridge_error *error);

typedef struct spirvbridge_output {
  const void *data; /* aligned for any type, and followed by a NUL that size does not count */
  size_t size;
} spirvbridge_output;

void spirvbridge_output_free(spirvbridge_output *output);

/* The library's version or commit. The caller does not free it. */
const char *spirvbridge_version(void);

/* ---- Modules ---- */

typedef struct spirvbridge_module spirvbridge_module;

/* Reads and checks SPIR-V or LLVM IR, binary or text. The linker's messages call the module by name, which may be NULL. */
spirvbridge_status spirvbridge_load(const void *input, size_t size, const char *name, spirvbridge_module **module,
                                    spirvbridge_error **error);

void spirvbridge_module_free(spirvbridge_module *module);

typedef struct spirvbridge_constant {
  uint32_t id;   /* its SpecId */
  uint32_t size; /* in bytes; a boolean has 1 */
  uint64_t bits;
} spirvbridge_constant;

/* Makes a module in which these specialization constants are fixed. The others stay open. */
spirvbridge_status spirvbridge_specialize(const spirvbridge_module *module, const spirvbridge_constant *constants, size_t count,
                                          spirvbridge_module **result, spirvbridge_error **error);

/* Joins modules into one. Libraries give only what is used and not otherwise defined. The result may still have imports. */
spirvbridge_status spirvbridge_link(spirvbridge_module *const *modules, size_t count, spirvbridge_module *const *libraries,
                                    size_t library_count, spirvbridge_module **result, spirvbridge_error **error);

/* Makes a module with only the kernels in a list that ends with NULL, and what they need. */
spirvbridge_status spirvbridge_keep(const spirvbridge_module *module, const char *const *kernels, spirvbridge_module **result,
                                    spirvbridge_error **error);

/* Makes the module that a device runs: open constants take their defaults, and what no kernel reaches is gone. Symbols that
 * are still undefined give SPIRVBRIDGE_UNSUPPORTED. */
spirvbridge_status spirvbridge_executable(const spirvbridge_module *module, spirvbridge_module **result, spirvbridge_error **error);

/* ---- Inspection ---- */

typedef struct spirvbridge_param {
  const char *name;       /* "" if the module has none */
  const char *kind;       /* "value", "global", "constant", "local", "image", "sampler", "pipe" or "queue" */
  const char *type_name;  /* such as "uint*" */
  const char *access;     /* "read_only", "write_only" or "read_write" for an image or a pipe; else "" */
  const char *qualifiers; /* some of const, restrict, volatile and pipe, with spaces between */
  size_t type_size;       /* of the value, or of what the pointer points to; 0 if that is opaque */
} spirvbridge_param;

typedef struct spirvbridge_kernel {
  const char *name;
  size_t param_count;
  const spirvbridge_param *const *params;
  size_t local_size[3]; /* reqd_work_group_size, or zeros */
  size_t subgroup_size; /* the one that it requires, or 0 */
} spirvbridge_kernel;

typedef struct spirvbridge_description {
  uint32_t address_bits;
  size_t kernel_count;
  const spirvbridge_kernel *const *kernels;
  size_t constant_count; /* of those that are open */
  const spirvbridge_constant *constants;
  const char *const *imports; /* these two lists end with NULL */
  const char *const *exports;
} spirvbridge_description;

/* The description belongs to the module, and lives as long. */
spirvbridge_status spirvbridge_describe(const spirvbridge_module *module, const spirvbridge_description **description,
                                        spirvbridge_error **error);

/* ---- Outputs ---- */

#define SPIRVBRIDGE_SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef struct spirvbridge_spirv_options {
  size_t struct_size;
  uint32_t max_version;           /* from SPIRVBRIDGE_SPIRV_VERSION; 1.6 by default */
  uint32_t kernel_arg_types;      /* if not 0, keeps the source's type names for clGetKernelArgInfo */
  const char *extensions;         /* those allowed, such as "+all,-SPV_KHR_float_controls2"; none by default */
  const char *unknown_intrinsics; /* prefixes of LLVM intrinsics to import as functions, with commas between */
} spirvbridge_spirv_options;

spirvbridge_status spirvbridge_to_spirv(const spirvbridge_module *module, const spirvbridge_spirv_options *options,
                                        spirvbridge_output **output, spirvbridge_error **error);

enum { SPIRVBRIDGE_BUILTINS_CL12, SPIRVBRIDGE_BUILTINS_CL20, SPIRVBRIDGE_BUILTINS_SPV_IR };

typedef struct spirvbridge_llvm_options {
  size_t struct_size;
  uint32_t llvm_version;     /* of the LLVM that will read the output, from 14 on; by default any from 16 on */
  uint32_t text;             /* if not 0, gives text in place of bitcode */
  uint32_t builtins;         /* their names: one of SPIRVBRIDGE_BUILTINS_* */
  uint32_t kernel_arg_names; /* if not 0, every kernel gets kernel_arg_name metadata */
} spirvbridge_llvm_options;

spirvbridge_status spirvbridge_to_llvm(const spirvbridge_module *module, const spirvbridge_llvm_options *options,
                                       spirvbridge_output **output, spirvbridge_error **error);

typedef struct spirvbridge_opencl_c_options {
  size_t struct_size;
  const char *target;        /* "cl1.2" (the default), "cl2.0" or "cl3.0" */
  const char *features;      /* all of the compiler's extensions and features, with spaces between; unknown by default */
  const char *build_options; /* as for clBuildProgram */
} spirvbridge_opencl_c_options;

/* A kernel whose name C does not allow is refused. */
spirvbridge_status spirvbridge_to_opencl_c(const spirvbridge_module *module, const spirvbridge_opencl_c_options *options,
                                           spirvbridge_output **output, spirvbridge_error **error);

typedef struct spirvbridge_ptx_options {
  size_t struct_size;
  const char *target;        /* required: "sm_50" or later */
  const char *build_options; /* as for clBuildProgram */
  const char *libdevice;     /* the path of libdevice.10.bc; by default it is looked for */
  uint64_t for_opencl;       /* if not 0, for NVIDIA's OpenCL in place of the CUDA driver */
} spirvbridge_ptx_options;

spirvbridge_status spirvbridge_to_ptx(const spirvbridge_module *module, const spirvbridge_ptx_options *options,
                                      spirvbridge_output **output, spirvbridge_error **error);

enum { SPIRVBRIDGE_AMDGPU_CODE_OBJECT, SPIRVBRIDGE_AMDGPU_ASSEMBLY, SPIRVBRIDGE_AMDGPU_BITCODE, SPIRVBRIDGE_AMDGPU_TEXT };

typedef struct spirvbridge_amdgpu_options {
  size_t struct_size;
  const char *target;        /* required: a processor such as "gfx90a" */
  const char *build_options; /* as for clBuildProgram */
  const char *clang;         /* the program to run, and the prefix of ROCm's device libraries; by default both are looked for */
  const char *rocm_path;
  uint32_t format;         /* one of SPIRVBRIDGE_AMDGPU_*; the first two run clang */
  uint32_t wavefront_size; /* 32 or 64; by default the processor's usual one */
} spirvbridge_amdgpu_options;

spirvbridge_status spirvbridge_to_amdgpu(const spirvbridge_module *module, const spirvbridge_amdgpu_options *options,
                                         spirvbridge_output **output, spirvbridge_error **error);

#ifdef __cplusplus
}
#endif

#endif
