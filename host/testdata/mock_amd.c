// An OpenCL library with one device that looks like ROCm's. It builds only code objects for its own processor, and has
// a kernel only if the code object has that kernel's descriptor. With IL_BY_EXTENSION it also takes SPIR-V, as OpenCL 1.2 does.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = -30, INVALID_BINARY = -42, INVALID_KERNEL_NAME = -46, INVALID_OPERATION = -59 };

static unsigned char *binary;
static size_t binarySize;
static int launches;

int mockLaunches(void) { return launches; }

static int one(uint32_t count, intptr_t *list, uint32_t *found) {
  if (count) *list = 1;
  if (found) *found = 1;
  return 0;
}

static int answer(const void *data, size_t length, void *value, size_t *needed) {
  if (value) memcpy(value, data, length);
  if (needed) *needed = length;
  return 0;
}

#define TEXT(text) answer(text, sizeof text, value, needed)

int clGetPlatformIDs(uint32_t count, intptr_t *list, uint32_t *found) { return one(count, list, found); }
int clGetDeviceIDs(void *p, uint64_t kind, uint32_t count, intptr_t *list, uint32_t *found) { return one(count, list, found); }
int clGetPlatformInfo(void *p, uint32_t name, size_t size, void *value, size_t *needed) { return TEXT("Mock ROCm"); }

int clGetDeviceInfo(void *d, uint32_t name, size_t size, void *value, size_t *needed) {
  switch (name) {
  case 0x100D: return answer(&(uint32_t){64}, 4, value, needed);
  case 0x102B: return TEXT("gfx90a:sramecc+:xnack-");
  case 0x102E: return TEXT("FULL_PROFILE");
  case 0x1030: return TEXT("cl_khr_fp64 cl_amd_device_attribute_query");
#ifdef IL_BY_EXTENSION
  case 0x102F: return TEXT("OpenCL 1.2");
  case 0x105B: return TEXT("SPIR-V_1.0");
#endif
  case 0x103D: return TEXT("OpenCL C 2.0");
  }
  return INVALID_VALUE;
}

intptr_t clCreateProgramWithBinary(void *c, uint32_t count, void *d, size_t *sizes, unsigned char **binaries, int *each, int *status) {
  const unsigned char *elf = binaries[0];
  // The OS is HSA, the type a shared object, the machine AMDGPU, and the first byte of the flags gfx90a.
  *status = sizes[0] > 64 && !memcmp(elf, "\177ELF", 4) && elf[7] == 64 && elf[16] == 3 && elf[18] == 224 && elf[48] == 0x3f ? 0 : INVALID_BINARY;
  binarySize = sizes[0];
  binary = memcpy(realloc(binary, binarySize), elf, binarySize);
  return 1;
}

intptr_t clCreateProgramWithSource(void *c, uint32_t count, void *texts, void *sizes, int *status) { return *status = INVALID_OPERATION, 0; }

#ifdef IL_BY_EXTENSION
// A loader has the core's function whatever the driver has.
intptr_t clCreateProgramWithIL(void *c, void *il, size_t size, int *status) { return *status = INVALID_OPERATION, 0; }
static intptr_t withIL(void *c, uint32_t *il, size_t size, int *status) { return *status = *il == 0x07230203 ? 0 : INVALID_VALUE, 1; }
void *clGetExtensionFunctionAddressForPlatform(void *p, const char *name) { return strcmp(name, "clCreateProgramWithILKHR") ? NULL : withIL; }
#endif

intptr_t clCreateKernel(void *p, const char *name, int *status) {
  char symbol[256];
  snprintf(symbol, sizeof symbol, "%s.kd", name);
  *status = memmem(binary, binarySize, symbol, strlen(symbol) + 1) ? 0 : INVALID_KERNEL_NAME;
  return 1;
}

int clEnqueueNDRangeKernel(void) { return launches++, 0; }

// The Go side passes a status of 0, so these need only return.
#define RETURNS(result, name) intptr_t name(void) { return result; }
RETURNS(1, clCreateContext) RETURNS(1, clCreateCommandQueue) RETURNS(0, clBuildProgram) RETURNS(0, clSetKernelArg)
RETURNS(0, clFinish) RETURNS(0, clWaitForEvents) RETURNS(0, clReleaseContext) RETURNS(0, clReleaseCommandQueue)
RETURNS(0, clReleaseProgram) RETURNS(0, clReleaseKernel) RETURNS(0, clReleaseEvent)

#define LACKS(name) RETURNS(INVALID_OPERATION, name)
LACKS(clGetProgramBuildInfo) LACKS(clGetEventProfilingInfo) LACKS(clCreateBuffer)
LACKS(clCreateImage) LACKS(clCreateSampler) LACKS(clGetImageInfo) LACKS(clEnqueueReadBuffer) LACKS(clEnqueueWriteBuffer)
LACKS(clEnqueueReadImage) LACKS(clEnqueueWriteImage) LACKS(clReleaseMemObject) LACKS(clReleaseSampler)
