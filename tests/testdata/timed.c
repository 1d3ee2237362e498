/* Usage: timed FILE THREADS ROUNDS. In each round every thread translates the file to the other language, with the C
 * library. It prints the nanoseconds of each round. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "spirvbridge.h"

static char input[1 << 28];
static size_t size;

static void *translate(void *unused) {
  spirvbridge_module *module;
  spirvbridge_output *output;
  spirvbridge_error *error;
  spirvbridge_spirv_options options = {sizeof options, .extensions = "+all"};
  int is_bitcode = input[0] == 'B';
  if (spirvbridge_load(input, size, NULL, &module, &error) ||
      (is_bitcode ? spirvbridge_to_spirv(module, &options, &output, &error) : spirvbridge_to_llvm(module, NULL, &output, &error))) {
    fprintf(stderr, "%s\n", error->message);
    exit(1);
  }
  spirvbridge_output_free(output);
  spirvbridge_module_free(module);
  return unused;
}

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int count, char **args) {
  FILE *file = count == 4 ? fopen(args[1], "rb") : NULL;
  if (!file) return 2;
  size = fread(input, 1, sizeof input, file);
  int width = atoi(args[2]);
  pthread_t threads[width];
  for (int round = atoi(args[3]); round > 0; round--) {
    long long start = now();
    for (int i = 0; i < width; i++) pthread_create(&threads[i], NULL, translate, NULL);
    for (int i = 0; i < width; i++) pthread_join(threads[i], NULL);
    printf("%lld\n", now() - start);
  }
}
