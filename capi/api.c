//go:build linux

/* The functions of spirvbridge.h. Each passes its call to a Go runtime that is alive, with modules as the numbers that they are. */
#include <stdlib.h>

#include "_cgo_export.h"
#include "fork.h"

static const spirvbridge_error no_runtime = {SPIRVBRIDGE_INTERNAL, "the library cannot be loaded again in this forked process", "", 0};

#define CALL(function, result, ...)                                                  \
  __typeof__(&function) go = LIVING(function);                                       \
  if (result) *result = NULL;                                                        \
  if (error) *error = go ? NULL : (spirvbridge_error *)&no_runtime;                  \
  return go ? go(__VA_ARGS__, (void *)result, error) : SPIRVBRIDGE_INTERNAL

void spirvbridge_error_free(spirvbridge_error *error) {
  if (!error || error == &no_runtime) return;
  free((void *)error->message);
  free((void *)error->missing_extension);
  free(error);
}

void spirvbridge_output_free(spirvbridge_output *output) {
  if (output) free((void *)output->data);
  free(output);
}

const char *spirvbridge_version(void) {
  __typeof__(&spirvbridgeGoVersion) go = LIVING(spirvbridgeGoVersion);
  return go ? go() : "unknown";
}

void spirvbridge_module_free(spirvbridge_module *module) {
  if (!module) return;
  __typeof__(&spirvbridgeGoFree) go = LIVING(spirvbridgeGoFree);
  if (go) go((uintptr_t)module);
}

spirvbridge_status spirvbridge_load(const void *input, size_t size, const char *name, spirvbridge_module **module, spirvbridge_error **error) {
  CALL(spirvbridgeGoLoad, module, (void *)input, size, (char *)name);
}

spirvbridge_status spirvbridge_specialize(const spirvbridge_module *module, const spirvbridge_constant *constants, size_t count,
                                          spirvbridge_module **result, spirvbridge_error **error) {
  CALL(spirvbridgeGoSpecialize, result, (uintptr_t)module, (void *)constants, count);
}

spirvbridge_status spirvbridge_link(spirvbridge_module *const *modules, size_t count, spirvbridge_module *const *libraries,
                                    size_t library_count, spirvbridge_module **result, spirvbridge_error **error) {
  CALL(spirvbridgeGoLink, result, (void *)modules, count, (void *)libraries, library_count);
}

spirvbridge_status spirvbridge_keep(const spirvbridge_module *module, const char *const *kernels, spirvbridge_module **result,
                                    spirvbridge_error **error) {
  CALL(spirvbridgeGoKeep, result, (uintptr_t)module, (void *)kernels);
}

spirvbridge_status spirvbridge_executable(const spirvbridge_module *module, spirvbridge_module **result, spirvbridge_error **error) {
  CALL(spirvbridgeGoExecutable, result, (uintptr_t)module);
}

spirvbridge_status spirvbridge_describe(const spirvbridge_module *module, const spirvbridge_description **description,
                                        spirvbridge_error **error) {
  CALL(spirvbridgeGoDescribe, description, (uintptr_t)module);
}

#define WRITER(name, function)                                                                                            \
  spirvbridge_status spirvbridge_to_##name(const spirvbridge_module *module, const spirvbridge_##name##_options *options, \
                                           spirvbridge_output **output, spirvbridge_error **error) {                      \
    CALL(function, output, (uintptr_t)module, (void *)options);                                                           \
  }

WRITER(spirv, spirvbridgeGoToSPIRV)
WRITER(llvm, spirvbridgeGoToLLVM)
WRITER(opencl_c, spirvbridgeGoToOpenCLC)
WRITER(ptx, spirvbridgeGoToPTX)
WRITER(amdgpu, spirvbridgeGoToAMDGPU)
