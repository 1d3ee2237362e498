/* An OpenCL application that knows nothing of the layer. Its argument names a scenario, and its modules are in its folder. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../capi/layer.h"
#define SAME_SLOT(name, index) _Static_assert(offsetof(cl_icd_dispatch, name) == index * sizeof(void *), #name);
INTERCEPTED(SAME_SLOT) CALLED(SAME_SLOT)

#define IS(got, want)                                                                  \
  do {                                                                                 \
    long value = (long)(got);                                                          \
    if (value == (long)(want)) break;                                                  \
    fprintf(stderr, "line %d: %s is %ld, not %s\n", __LINE__, #got, value, #want);     \
    _exit(1);                                                                          \
  } while (0)
#define OK(call) IS(call, CL_SUCCESS)
#define INFO(type, get, ...) ({ type answer_; OK(get(__VA_ARGS__, sizeof answer_, &answer_, NULL)); answer_; })
#define TEXT(get, ...) ({ OK(get(__VA_ARGS__, sizeof text, text, NULL)); text; })

static cl_platform_id platform;
static cl_device_id devices[2];
static cl_uint device_count;
static cl_context context;
static _Thread_local cl_int status;
static _Thread_local char text[1 << 16];

static void open_context(void) {
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &device_count));
  context = clCreateContext(NULL, device_count, devices, NULL, NULL, &status);
  OK(status);
}

static size_t read_file(const char *name) {
  FILE *file = fopen(name, "rb");
  size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  return size;
}

static cl_program from_il(const char *name) {
  cl_program program = clCreateProgramWithIL(context, text, read_file(name), &status);
  OK(status);
  return program;
}

static cl_int build(cl_program program) { return clBuildProgram(program, 0, NULL, NULL, NULL, NULL); }

static cl_program compiled(cl_program program) {
  OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  return program;
}

static cl_program linked(const char *options, cl_program first, cl_program second) {
  return clLinkProgram(context, 0, NULL, options, second ? 2 : 1, (cl_program[]){first, second}, NULL, NULL, &status);
}

static cl_program reloaded(cl_program program) {
  size_t sizes[2];
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
  unsigned char *binaries[2] = {malloc(sizes[0]), malloc(sizes[device_count - 1])};
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
  binaries[0][sizes[0] / 2] ^= 1;
  clCreateProgramWithBinary(context, device_count, devices, sizes, (void *)binaries, NULL, &status);
  IS(status, CL_INVALID_BINARY);
  binaries[0][sizes[0] / 2] ^= 1;
  program = clCreateProgramWithBinary(context, device_count, devices, sizes, (void *)binaries, NULL, &status);
  OK(status);
  return program;
}

/* Launches a kernel on each device, and checks what it stores. */
static void gives(cl_program program, const char *name, int want) {
  cl_kernel kernel = clCreateKernel(program, name, &status);
  OK(status);
  for (cl_uint i = 0; i < device_count; i++) {
    cl_command_queue queue = clCreateCommandQueue(context, devices[i], 0, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL);
    int stored = -1;
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4, &stored, 0, NULL, NULL));
    IS(stored, want);
    OK(clReleaseMemObject(out) | clReleaseCommandQueue(queue));
  }
  OK(clReleaseKernel(kernel));
}

static void queries(void) {
  IS(!strstr(TEXT(clGetDeviceInfo, devices[0], CL_DEVICE_EXTENSIONS), " cl_khr_il_program"), 0);
  IS(strncmp(TEXT(clGetDeviceInfo, devices[0], CL_DEVICE_IL_VERSION), "SPIR-V_1.0 SPIR-V_1.1", 21), 0);
  IS(clGetDeviceInfo(devices[0], CL_DEVICE_IL_VERSION, 3, text, NULL), CL_INVALID_VALUE);
  clCreateProgramWithILKHR_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
  size_t size = read_file("scale.spv"), kept;
  cl_program program = create(context, text, size, NULL);
  char *il = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_IL, size, il, &kept));
  IS(kept == size && !memcmp(il, text, size), 1);
  IS(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
  IS(INFO(cl_build_status, clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  OK(clBuildProgram(program, 0, NULL, "-cl-mad-enable -Dout=1", NULL, NULL));
  IS(strcmp(TEXT(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_OPTIONS), "-cl-mad-enable -Dout=1"), 0);
  IS(strcmp(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "scale;odd.name"), 0);
  cl_kernel kernels[2];
  IS(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
  OK(clCreateKernelsInProgram(program, 2, kernels, NULL));
  IS(strcmp(TEXT(clGetKernelInfo, kernels[1], CL_KERNEL_FUNCTION_NAME), "odd.name"), 0);
  IS(strcmp(TEXT(clGetKernelArgInfo, kernels[0], 0, CL_KERNEL_ARG_NAME), "out"), 0);
  IS(strcmp(TEXT(clGetKernelArgInfo, kernels[0], 0, CL_KERNEL_ARG_TYPE_NAME), "int*"), 0);
  IS(INFO(cl_ulong, clGetKernelArgInfo, kernels[0], 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_RESTRICT);
  IS(INFO(cl_uint, clGetKernelArgInfo, kernels[0], 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_GLOBAL);
  IS(INFO(cl_uint, clGetKernelArgInfo, kernels[0], 0, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_NONE);
  IS(clGetKernelArgInfo(kernels[0], 1, CL_KERNEL_ARG_NAME, 0, NULL, &size), CL_INVALID_ARG_INDEX);
}

static void constants(void) {
  cl_program program = from_il("scale.spv");
  OK(build(program));
  gives(program, "scale", 6);
  IS(clSetProgramSpecializationConstant(program, 8, 4, &(int){7}), CL_INVALID_SPEC_ID);
  IS(clSetProgramSpecializationConstant(program, 7, 2, &(int){7}), CL_INVALID_VALUE);
  IS(clSetProgramSpecializationConstant(program, 7, 4, NULL), CL_INVALID_VALUE);
  OK(clSetProgramSpecializationConstant(program, 7, 4, &(int){7}));
  gives(program, "scale", 6);
  OK(build(program));
  gives(program, "scale", 42);
  program = reloaded(program);
  IS(clSetProgramSpecializationConstant(program, 7, 4, &(int){7}), CL_INVALID_PROGRAM);
  OK(build(program));
  gives(program, "scale", 42);
  gives(program, "odd.name", 5);
}

static void one_device_at_a_time(void) {
  cl_program program = from_il("scale.spv");
  IS(device_count, 2);
  OK(clBuildProgram(program, 1, &devices[1], NULL, NULL, NULL));
  IS(INFO(cl_build_status, clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  OK(clBuildProgram(program, 1, &devices[0], NULL, NULL, NULL));
  gives(program, "scale", 6);
}

static void references(void) {
  cl_program program = from_il("scale.spv");
  OK(build(program));
  cl_kernel kernel = clCreateKernel(program, "scale", NULL);
  IS(build(program), CL_INVALID_OPERATION);
  OK(clRetainKernel(kernel) | clReleaseKernel(kernel) | clReleaseProgram(program));
  IS(INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), program);
  OK(clRetainProgram(program));
  OK(clReleaseKernel(kernel));
  IS(INFO(cl_uint, clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT), 1);
  OK(build(program));
  OK(clReleaseProgram(program));
  IS(INFO(cl_uint, clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 1);
}

static void linking(void) {
  cl_program caller = reloaded(compiled(from_il("caller.spv")));
  cl_program library = reloaded(linked("-create-library", compiled(from_il("callee.spv")), NULL));
  IS(INFO(cl_uint, clGetProgramBuildInfo, library, devices[0], CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  gives(linked(NULL, caller, library), "caller", 42);
  cl_program failed = linked(NULL, caller, NULL);
  IS(status, CL_LINK_PROGRAM_FAILURE);
  IS(!strstr(TEXT(clGetProgramBuildInfo, failed, devices[0], CL_PROGRAM_BUILD_LOG), "twice"), 0);
  IS(linked("-what", caller, library), NULL);
  IS(status, CL_INVALID_LINKER_OPTIONS);
  IS(linked(NULL, caller, from_il("callee.spv")), NULL);
  IS(status, CL_INVALID_OPERATION);
}

static void linking_with_source(void) {
  const char *source = "uint twice(uint); kernel void mine(global int *out) { *out = twice(4); }";
  cl_program program = linked(NULL, compiled(clCreateProgramWithSource(context, 1, &source, NULL, NULL)), compiled(from_il("callee.spv")));
  OK(status);
  gives(program, "mine", 8);
}

static void stored_binary(void) {
  size_t size = read_file("version1.bin");
  cl_program program = clCreateProgramWithBinary(context, 1, devices, &size, &(const unsigned char *){(void *)text}, NULL, NULL);
  OK(build(program));
  gives(program, "scale", 42);
}

static void count_call(cl_program program, void *calls) { ++*(int *)calls; }

static void bad_input(void) {
  size_t size = read_file("scale.spv");
  IS((clCreateProgramWithIL(context, text, size - 4, &status), status), CL_INVALID_VALUE);
  IS((clCreateProgramWithIL(context, text, 0, &status), status), CL_INVALID_VALUE);
  IS((clCreateProgramWithIL(context, NULL, size, &status), status), CL_INVALID_VALUE);
  IS((clCreateProgramWithIL(NULL, text, size, &status), status), CL_INVALID_CONTEXT);
  IS((clCreateProgramWithIL(context, text, read_file("scale.ll"), &status), status), CL_INVALID_VALUE);
  cl_program program = from_il("caller.spv");
  int calls = 0;
  IS(clBuildProgram(program, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
  IS(clBuildProgram(program, 1, &(cl_device_id){NULL}, NULL, count_call, &calls), CL_INVALID_DEVICE);
  IS(clBuildProgram(program, 0, NULL, NULL, count_call, &calls), CL_BUILD_PROGRAM_FAILURE);
  IS(calls, 1);
  IS(!strstr(TEXT(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_LOG), "twice"), 0);
  IS((clCreateKernel(program, "caller", &status), status), CL_INVALID_PROGRAM_EXECUTABLE);
  program = from_il("scale.spv");
  IS(clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
  OK(build(program));
  IS((clCreateKernel(program, "absent", &status), status), CL_INVALID_KERNEL_NAME);
  IS((clCreateKernel(program, NULL, &status), status), CL_INVALID_VALUE);
  IS(build(NULL), CL_INVALID_PROGRAM);
}

/* The program is released while its launch still waits. */
static void structors(void) {
  cl_program program = from_il("structors.spv");
  OK(build(program));
  IS(INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 1);
  gives(program, "count", 41);
  volatile int *out = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0);
  cl_kernel kernel = clCreateKernel(program, "count", NULL);
  cl_command_queue queue = clCreateCommandQueue(context, devices[0], 0, NULL);
  cl_event gate = clCreateUserEvent(context, NULL);
  *out = 0;
  OK(clSetKernelArgSVMPointer(kernel, 0, (void *)out));
  OK(clEnqueueTask(queue, kernel, 1, &gate, NULL));
  OK(clReleaseKernel(kernel) | clReleaseProgram(program));
  OK(clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(queue));
  while (*out < 100) usleep(1000);
  IS(*out, 142);
}

static void *build_and_run(void *factor) {
  cl_program program = from_il("scale.spv");
  OK(clSetProgramSpecializationConstant(program, 7, 4, factor));
  OK(build(program));
  gives(program, "scale", 6 * *(int *)factor);
  OK(clReleaseProgram(program));
  return NULL;
}

static void threads(void) {
  pthread_t started[3];
  int factors[3] = {1, 7, 1};
  for (int i = 0; i < 3; i++) pthread_create(&started[i], NULL, build_and_run, &factors[i]);
  for (int i = 0; i < 3; i++) pthread_join(started[i], NULL);
}

/* It needs a driver with no threads of its own, which would not survive. */
static void forked(void) {
  cl_program parents = from_il("scale.spv");
  int outcome;
  if (fork() == 0) {
    alarm(240);
    IS(build(parents), CL_INVALID_PROGRAM);
    build_and_run(&(int){7});
    _exit(0);
  }
  wait(&outcome);
  IS(outcome, 0);
}

/* Prints the resident and the allocated bytes after a tenth of $CYCLES, and after all. With no layer it shows the driver's own leaks. */
static void cycles(void) {
  const char *source = "kernel void scale(global int *restrict out) { *out = 6; } kernel void other(global int *out) { *out = 5; }";
  int count = atoi(getenv("CYCLES"));
  for (int i = 1; i <= count; i++) {
    cl_program program = *getenv("OPENCL_LAYERS") ? from_il("scale.spv") : clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(build(program));
    OK(clReleaseKernel(clCreateKernel(program, "scale", NULL)) | clReleaseProgram(program));
    long pages;
    if ((i == count / 10 || i == count) && read_file("/proc/self/statm") && sscanf(text, "%*d %ld", &pages) == 1)
      printf("%ld %zu\n", pages * getpagesize(), mallinfo2().uordblks);
  }
}

/* Makes $CYCLES calls that the layer looks at and passes on, while it has a program and a kernel of its own, if it is there. */
static void passing(void) {
  cl_program ours = clCreateProgramWithIL(context, text, read_file("scale.spv"), NULL);
  if (ours) OK(build(ours) | !clCreateKernel(ours, "scale", NULL));
  cl_program program = clCreateProgramWithSource(context, 1, &(const char *){"\n"}, NULL, NULL);
  struct timespec start, end;
  int count = atoi(getenv("CYCLES"));
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int i = 0; i < count; i++) INFO(cl_uint, clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}

static void start(void) {}

int main(int count, char **arguments) {
  alarm(getenv("CYCLES") ? 0 : 300);
  open_context();
#define SCENARIO(name) !strcmp(arguments[1], #name) ? name:
  (SCENARIO(queries) SCENARIO(constants) SCENARIO(one_device_at_a_time) SCENARIO(references) SCENARIO(linking)
   SCENARIO(linking_with_source) SCENARIO(stored_binary) SCENARIO(bad_input) SCENARIO(structors) SCENARIO(threads)
   SCENARIO(forked) SCENARIO(cycles) SCENARIO(passing) SCENARIO(start) abort)();
  return 0;
}
