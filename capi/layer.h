/* What the layer's C files and its Go side share. We declare the little that we need of OpenCL, so that the library builds
 * without its headers. A test compares the slots with them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fork.h"

typedef uintptr_t handle; /* any of OpenCL's objects */

/* The functions that we take over, and those that we only call, with their places in cl_icd_dispatch. */
#define INTERCEPTED(X)                                                                                                        \
  X(clGetDeviceInfo, 3) X(clCreateProgramWithBinary, 27) X(clRetainProgram, 28) X(clReleaseProgram, 29) X(clBuildProgram, 30) \
  X(clGetProgramInfo, 32) X(clGetProgramBuildInfo, 33) X(clCreateKernel, 34) X(clCreateKernelsInProgram, 35)                  \
  X(clRetainKernel, 36) X(clReleaseKernel, 37) X(clGetKernelInfo, 39) X(clEnqueueNDRangeKernel, 59) X(clEnqueueTask, 60)      \
  X(clGetExtensionFunctionAddress, 65) X(clCompileProgram, 98) X(clLinkProgram, 99) X(clGetKernelArgInfo, 101)                \
  X(clGetExtensionFunctionAddressForPlatform, 107) X(clCloneKernel, 137) X(clCreateProgramWithIL, 138)                        \
  X(clSetProgramSpecializationConstant, 145)
#define CALLED(X)                                                                                              \
  X(clGetPlatformInfo, 1) X(clGetContextInfo, 8) X(clCreateCommandQueue, 9) X(clReleaseCommandQueue, 11)       \
  X(clCreateProgramWithSource, 26) X(clGetEventInfo, 42) X(clRetainEvent, 43) X(clReleaseEvent, 44) X(clFinish, 47)

#define SLOT(name, index) SLOT_##name = index,
enum { INTERCEPTED(SLOT) CALLED(SLOT) SLOT_COUNT = SLOT_clSetProgramSpecializationConstant + 1 };

enum { OUT_OF_RESOURCES = -5, OUT_OF_HOST_MEMORY = -6, INVALID_VALUE = -30, INVALID_PROGRAM = -44 };

/* The table of the next layer, or of the loader. */
HIDDEN extern void *next[SLOT_COUNT];
#define NEXT(name) ((__typeof__(&our_##name))next[SLOT_##name])

/* The last four parameters of clGetDeviceInfo and its like. */
#define QUERY_PARAMETERS uint32_t name, size_t size, void *value, size_t *needed
#define QUERY name, size, value, needed

HIDDEN int32_t answer(const void *bytes, size_t count, size_t size, void *value, size_t *needed);
HIDDEN int32_t our_clGetDeviceInfo(handle device, QUERY_PARAMETERS);

/* The handles that the Go side has asked to see calls on. */
typedef enum { UNTRACKED, PROGRAM, KERNEL, WATCHED_KERNEL } kind;
HIDDEN void track(handle object, kind as);
HIDDEN kind kind_of(handle object); /* KERNEL for a watched one too */
HIDDEN int is_watched(handle kernel);

typedef struct {
  uintptr_t (*entry)(const char *name);
  void (*track)(handle, kind);
} layer_front;

static inline uintptr_t front_entry(layer_front *f, const char *name) { return f->entry(name); }
static inline void front_track(layer_front *f, handle object, kind as) { f->track(object, as); }
