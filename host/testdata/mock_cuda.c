// A stand-in for NVIDIA's libcuda, with one GPU. It holds callers to the real one's rules, and its only kernel,
//   record(global ulong *out, local void *a, char c, local void *b),
// writes down how it was launched. A module must start with "//", and has the launch variable if it names it.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NOT_INITIALIZED = 3, INVALID_CONTEXT = 201, INVALID_PTX = 218, NOT_FOUND = 500,
       ILLEGAL_ADDRESS = 700, DRIVER_MISMATCH = 803 };

typedef struct { int has_launch, shared_limit; uint64_t launch[4]; } module;

static int initialized, context, live, fault;
static __thread int depth;
#define IN_CONTEXT if (depth == 0) return INVALID_CONTEXT; else if (fault) return fault

// The objects not yet released, and the contexts left current on this thread.
int mockLeaks(void) { return (fault ? 0 : live) + depth; }

#ifdef STALE_DRIVER
int cuInit(unsigned flags) { return DRIVER_MISMATCH; }
#else
int cuInit(unsigned flags) { initialized = 1; return flags ? INVALID_VALUE : 0; }
#endif
int cuGetErrorName(int error, const char **name) {
  *name = error == INVALID_PTX ? "CUDA_ERROR_INVALID_PTX" : error == NOT_FOUND ? "CUDA_ERROR_NOT_FOUND" : NULL;
  return *name ? 0 : INVALID_VALUE;
}
int cuDriverGetVersion(int *version) { *version = 12080; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return initialized ? 0 : NOT_INITIALIZED; }
int cuDeviceGet(int *device, int ordinal) { *device = 7 + ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Mock GPU %d", device); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == 1 ? 1024 : attribute == 75 ? 8 : attribute == 76 ? 6 : -1;
  return *value < 0 || device != 7 ? INVALID_VALUE : 0;
}

int cuDevicePrimaryCtxRetain(void **result, int device) { *result = &context; live++; return device != 7; }
int cuDevicePrimaryCtxRelease_v2(int device) { live--; return device != 7; }
int cuCtxPushCurrent_v2(void *pushed) { depth++; return pushed == &context ? 0 : INVALID_CONTEXT; }
int cuCtxPopCurrent_v2(void **popped) { depth--; *popped = &context; return 0; }
int cuCtxSynchronize(void) { IN_CONTEXT; return 0; }

int cuModuleLoadDataEx(module **result, const char *image, unsigned count, int *options, void **values) {
  IN_CONTEXT;
  if (strncmp(image, "//", 2) != 0) {
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
      if (options[i] == 5) log = values[i];
      if (options[i] == 6) size = (size_t)values[i];
    }
    snprintf(log, size, "ptxas fatal: cannot parse '%s'", image);
    return INVALID_PTX;
  }
  *result = calloc(1, sizeof(module));
  (*result)->has_launch = strstr(image, "__spirvbridge_launch") != NULL;
  (*result)->shared_limit = 48 << 10;
  live++;
  return 0;
}
int cuModuleUnload(module *m) { IN_CONTEXT; free(m); live--; return 0; }
int cuModuleGetFunction(module **function, module *m, const char *name) {
  IN_CONTEXT;
  *function = m;
  return strcmp(name, "record") ? NOT_FOUND : 0;
}
int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, module *m, const char *name) {
  IN_CONTEXT;
  *address = (uintptr_t)m->launch;
  *size = sizeof m->launch;
  return m->has_launch && !strcmp(name, "__spirvbridge_launch") ? 0 : NOT_FOUND;
}
int cuFuncGetAttribute(int *value, int attribute, module *function) { *value = 128; return attribute != 0; }
int cuFuncSetAttribute(module *function, int attribute, int value) { 
  if (attribute != 8 || value > 99 << 10) return INVALID_VALUE;
  function->shared_limit = value;
  return 0;
}

int cuLaunchKernel(module *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **parameters, void **extra) {
  IN_CONTEXT;
  if (shared > (unsigned)function->shared_limit || bx * by * bz > 128 || stream || extra) return INVALID_VALUE;
  if (!gx || !gy || !gz || gx > INT32_MAX || gy > 65535 || gz > 65535 || bx > 1024 || by > 1024 || bz > 64) return INVALID_VALUE;
  if (!*(void **)parameters[0]) { fault = ILLEGAL_ADDRESS; return 0; } // a later call reports it
  uint64_t seen[14] = {gx, gy, gz, bx, by, bz, shared, *(uint32_t *)parameters[1], *(uint8_t *)parameters[2], *(uint32_t *)parameters[3]};
  memcpy(seen + 10, function->launch, sizeof function->launch);
  memcpy(*(void **)parameters[0], seen, sizeof seen);
  return 0;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
  IN_CONTEXT;
  if (size > 1 << 16) return OUT_OF_MEMORY;
  *address = (uintptr_t)malloc(size);
  live++;
  return 0;
}
int cuMemFree_v2(uint64_t address) { IN_CONTEXT; free((void *)address); live--; return 0; }
int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size) { IN_CONTEXT; memcpy((void *)to, from, size); return 0; }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) { IN_CONTEXT; memcpy(to, (void *)from, size); return 0; }

// Each recorded event is a quarter of a millisecond after the one before.
int cuEventCreate(float **event, unsigned flags) { IN_CONTEXT; *event = calloc(1, sizeof(float)); live++; return 0; }
int cuEventRecord(float *event, void *stream) { static float now; *event = now += 0.25f; return 0; }
int cuEventElapsedTime(float *milliseconds, float *start, float *end) { *milliseconds = *end - *start; return 0; }
int cuEventDestroy_v2(float *event) { free(event); live--; return 0; }
