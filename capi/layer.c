//go:build linux

/* The layer's entry points. Each checks its pointers, and passes the call on to the driver unless it is about SPIR-V. */
#include <string.h>

#include "_cgo_export.h"

enum { PROGRAM_IL = 0x1169 };

void *next[SLOT_COUNT];

typedef void (*notify_function)(handle program, void *data);

/* The Go side may be in a copy of this library, so it gets these by their addresses. */
static uintptr_t entry(const char *name) {
#define MATCH(function, index) \
  if (!strcmp(name, #function)) return (uintptr_t)next[index];
  INTERCEPTED(MATCH) CALLED(MATCH) return 0;
}
static layer_front ours = {entry, track};

#define GO(function, ...)                          \
  ({                                               \
    __typeof__(&function) go = LIVING(function);   \
    go ? go(&ours, __VA_ARGS__) : OUT_OF_RESOURCES; \
  })

/* For a call that makes an object, and stores it through its last argument. */
#define MAKE(function, ...)                            \
  ({                                                   \
    handle made = 0;                                   \
    report(GO(function, __VA_ARGS__, &made), status);  \
    made;                                              \
  })

static handle report(int32_t outcome, int32_t *status) {
  if (status) *status = outcome;
  return 0;
}

static int mismatched(uint32_t count, const void *list) { return !count != !list; }

static handle our_clCreateProgramWithIL(handle context, void *il, size_t size, int32_t *status) {
  return MAKE(spirvbridgeGoCreateWithIL, context, il, size);
}

static void *our_clGetExtensionFunctionAddressForPlatform(handle platform, const char *name) {
  if (platform && name && !strcmp(name, "clCreateProgramWithILKHR")) return our_clCreateProgramWithIL;
  return NEXT(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

static void *our_clGetExtensionFunctionAddress(const char *name) {
  if (name && !strcmp(name, "clCreateProgramWithILKHR")) return our_clCreateProgramWithIL;
  return NEXT(clGetExtensionFunctionAddress)(name);
}

static handle our_clCreateProgramWithBinary(handle context, uint32_t count, handle *devices, size_t *sizes, uint8_t **binaries,
                                            int32_t *statuses, int32_t *status) {
  static const char start[] = "spirvbridge program ";
  for (uint32_t i = 0; devices && sizes && binaries && i < count; i++)
    if (binaries[i] && sizes[i] >= sizeof start && !memcmp(binaries[i], start, sizeof start - 1))
      return MAKE(spirvbridgeGoCreateWithBinaries, context, count, devices, sizes, binaries, statuses);
  return NEXT(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses, status);
}

static int32_t our_clRetainProgram(handle program) {
  return kind_of(program) == PROGRAM ? GO(spirvbridgeGoCountProgram, program, 1) : NEXT(clRetainProgram)(program);
}

static int32_t our_clReleaseProgram(handle program) {
  return kind_of(program) == PROGRAM ? GO(spirvbridgeGoCountProgram, program, -1) : NEXT(clReleaseProgram)(program);
}

static int32_t our_clGetProgramInfo(handle program, QUERY_PARAMETERS) {
  if (kind_of(program) == PROGRAM) return GO(spirvbridgeGoProgramInfo, program, QUERY);
  size_t length;
  if (name == PROGRAM_IL && NEXT(clGetProgramInfo)(program, name, 0, NULL, &length) == INVALID_VALUE) /* an old driver */
    return answer("", 0, size, value, needed);
  return NEXT(clGetProgramInfo)(program, QUERY);
}

static int32_t our_clGetProgramBuildInfo(handle program, handle device, QUERY_PARAMETERS) {
  if (kind_of(program) == PROGRAM) return GO(spirvbridgeGoBuildInfo, program, device, QUERY);
  return NEXT(clGetProgramBuildInfo)(program, device, QUERY);
}

static int32_t our_clSetProgramSpecializationConstant(handle program, uint32_t id, size_t size, void *value) {
  if (kind_of(program) == PROGRAM) return GO(spirvbridgeGoSetConstant, program, id, value, size);
  size_t length = 0; /* a driver with no SPIR-V may lack the function too */
  if (NEXT(clGetProgramInfo)(program, PROGRAM_IL, 0, NULL, &length) || !length) return INVALID_PROGRAM;
  return NEXT(clSetProgramSpecializationConstant)(program, id, size, value);
}

/* Builds are done before their call returns. The callback is for one that began, whether or not it succeeded. */
static int32_t finish(int32_t status, handle program, notify_function notify, void *data) {
  enum { BUILD_FAILURE = -11, COMPILE_FAILURE = -15 };
  if (notify && (status == 0 || status == BUILD_FAILURE || status == COMPILE_FAILURE)) notify(program, data);
  return status;
}

static int32_t our_clBuildProgram(handle program, uint32_t count, handle *devices, char *options, notify_function notify, void *data) {
  if (kind_of(program) != PROGRAM) return NEXT(clBuildProgram)(program, count, devices, options, notify, data);
  if (mismatched(count, devices) || (data && !notify)) return INVALID_VALUE;
  return finish(GO(spirvbridgeGoBuild, program, count, devices, options), program, notify, data);
}

static int32_t our_clCompileProgram(handle program, uint32_t count, handle *devices, char *options, uint32_t header_count,
                                    handle *headers, char **names, notify_function notify, void *data) {
  if (kind_of(program) != PROGRAM) return NEXT(clCompileProgram)(program, count, devices, options, header_count, headers, names, notify, data);
  if (mismatched(count, devices) || mismatched(header_count, headers) || mismatched(header_count, names) || (data && !notify))
    return INVALID_VALUE;
  return finish(GO(spirvbridgeGoCompile, program, count, devices, options), program, notify, data);
}

static handle our_clLinkProgram(handle context, uint32_t count, handle *devices, char *options, uint32_t input_count, handle *inputs,
                                notify_function notify, void *data, int32_t *status) {
  for (uint32_t i = 0; inputs && i < input_count; i++) {
    if (kind_of(inputs[i]) != PROGRAM) continue;
    if (mismatched(count, devices) || (data && !notify)) return report(INVALID_VALUE, status);
    handle program = MAKE(spirvbridgeGoLinkPrograms, context, count, devices, options, input_count, inputs);
    if (program && notify) notify(program, data);
    return program;
  }
  return NEXT(clLinkProgram)(context, count, devices, options, input_count, inputs, notify, data, status);
}

static handle our_clCreateKernel(handle program, char *name, int32_t *status) {
  if (kind_of(program) != PROGRAM) return NEXT(clCreateKernel)(program, name, status);
  return name ? MAKE(spirvbridgeGoCreateKernel, program, name) : report(INVALID_VALUE, status);
}

static int32_t our_clCreateKernelsInProgram(handle program, uint32_t room, handle *kernels, uint32_t *count) {
  if (kind_of(program) == PROGRAM) return GO(spirvbridgeGoCreateKernels, program, room, kernels, count);
  return NEXT(clCreateKernelsInProgram)(program, room, kernels, count);
}

static handle our_clCloneKernel(handle kernel, int32_t *status) {
  return kind_of(kernel) == KERNEL ? MAKE(spirvbridgeGoCloneKernel, kernel) : NEXT(clCloneKernel)(kernel, status);
}

static int32_t our_clRetainKernel(handle kernel) {
  return kind_of(kernel) == KERNEL ? GO(spirvbridgeGoCountKernel, kernel, 1) : NEXT(clRetainKernel)(kernel);
}

static int32_t our_clReleaseKernel(handle kernel) {
  return kind_of(kernel) == KERNEL ? GO(spirvbridgeGoCountKernel, kernel, -1) : NEXT(clReleaseKernel)(kernel);
}

static int32_t our_clGetKernelInfo(handle kernel, QUERY_PARAMETERS) {
  return kind_of(kernel) == KERNEL ? GO(spirvbridgeGoKernelInfo, kernel, QUERY) : NEXT(clGetKernelInfo)(kernel, QUERY);
}

static int32_t our_clGetKernelArgInfo(handle kernel, uint32_t index, QUERY_PARAMETERS) {
  return kind_of(kernel) == KERNEL ? GO(spirvbridgeGoArgInfo, kernel, index, QUERY) : NEXT(clGetKernelArgInfo)(kernel, index, QUERY);
}

static int32_t our_clEnqueueNDRangeKernel(handle queue, handle kernel, uint32_t dimensions, const size_t *offset, const size_t *global,
                                          const size_t *local, uint32_t waits, handle *wait_for, handle *event) {
  if (!is_watched(kernel)) return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_for, event);
  handle launch;
  int32_t status = NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_for, &launch);
  if (status) return status;
  (void)GO(spirvbridgeGoLaunched, kernel, launch);
  if (!event) return ((int32_t(*)(handle))next[SLOT_clReleaseEvent])(launch);
  *event = launch;
  return 0;
}

static int32_t our_clEnqueueTask(handle queue, handle kernel, uint32_t waits, handle *wait_for, handle *event) {
  static const size_t one = 1;
  if (!is_watched(kernel)) return NEXT(clEnqueueTask)(queue, kernel, waits, wait_for, event);
  return our_clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, waits, wait_for, event);
}

int32_t clGetLayerInfo(QUERY_PARAMETERS) {
  enum { API_VERSION = 0x4240, NAME = 0x4241 };
  static const uint32_t version = 100;
  if (name == API_VERSION) return answer(&version, sizeof version, size, value, needed);
  return name == NAME ? answer("spirvbridge", sizeof "spirvbridge", size, value, needed) : INVALID_VALUE;
}

/* A null entry of the table passes its calls through. */
int32_t clInitLayer(uint32_t count, void *const *target, uint32_t *our_count, void *const **our_table) {
#define TAKE_OVER(function, index) [index] = our_##function,
  static void *const table[SLOT_COUNT] = {INTERCEPTED(TAKE_OVER)};
  if (!target || !our_count || !our_table || count < SLOT_COUNT) return INVALID_VALUE;
  if (next[SLOT_clGetDeviceInfo]) return INVALID_VALUE; /* listed twice, it would call itself */
  memcpy(next, target, sizeof next);
  *our_count = SLOT_COUNT;
  *our_table = table;
  return 0;
}
