// Stands in for csmith's own header: a program's checksum goes to a kernel's output, and nothing is printed.
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define FUNC_NAME(name) safe_##name
#define LOG_EXEC
#define LOG_INDEX
#define UNDEFINED(value) (value)
#define fabs __builtin_fabs
#define fabsf __builtin_fabsf
#include <safe_math.h>

#define printf(...)
#define platform_main_begin()
#define crc32_gentab()
#define platform_main_end(checksum, verbose) (*out = sum)
#define transparent_crc(value, name, verbose) (sum = sum * 31 + (uint64_t)(value))

typedef __attribute__((address_space(1))) uint64_t Output;
static uint64_t sum;
static Output *out;

// A program may not start from the state that it ended in, so only the first launch runs it.
static int program(void);
void KERNEL(Output *output, __attribute__((address_space(2))) void *in) {
  if (!out) {
    out = output;
    program();
  }
}
#define main program
