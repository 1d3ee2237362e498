/* Runs the case that the argument names. */
#include "check.h"

_Thread_local spirvbridge_error *error;
char kernels[4096];
const char library[] = "target triple = \"spir64\"\n"
                       "define spir_func i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n"
                       "define spir_func i32 @unused() {\n  ret i32 0\n}\n";

void expect(spirvbridge_status status, spirvbridge_status wanted, const char *words, const char *file, int line) {
  int told = wanted == SPIRVBRIDGE_OK ? !error : error && error->kind == wanted && *error->message && strstr(error->message, words);
  if (status != wanted || !told) {
    fprintf(stderr, "%s:%d: status %d, \"%s\"; want %d, \"%s\"\n", file, line, status, error ? error->message : "", wanted, words);
    _Exit(1);
  }
  spirvbridge_error_free(error);
}

spirvbridge_module *load_text(const char *text) {
  spirvbridge_module *module;
  OK(spirvbridge_load(text, strlen(text), NULL, &module, &error));
  return module;
}

void translate(unsigned value) {
  spirvbridge_module *open = load_text(kernels), *twice = load_text(library), *fixed, *linked;
  spirvbridge_output *text;
  char argument[32];
  OK(spirvbridge_specialize(open, &(spirvbridge_constant){7, 4, value}, 1, &fixed, &error));
  OK(spirvbridge_link(&fixed, 1, &twice, 1, &linked, &error));
  spirvbridge_module_free(open), spirvbridge_module_free(twice), spirvbridge_module_free(fixed);
  OK(spirvbridge_to_llvm(linked, OPTIONS(llvm, .text = 1), &text, &error));
  snprintf(argument, sizeof argument, "@twice(i32 %u)", value);
  CHECK(strstr(text->data, argument));
  spirvbridge_output_free(text);
  spirvbridge_module_free(linked);
}

#define CASE(name) \
  if (strcmp(argv[1], #name) == 0) return name(), 0

int main(int argc, char **argv) {
  FILE *file = fopen("testdata/main.spvasm", "rb");
  CHECK(argc == 2 && file && fread(kernels, 1, sizeof kernels - 1, file) > 0);
  fclose(file);
  CASE(inspection);
  CASE(derivation);
  CASE(outputs);
  CASE(code_object);
  CASE(bad_inputs);
  CASE(bad_handles);
  CASE(option_sizes);
  CASE(threads);
  CASE(forks);
  CASE(forks_while_busy);
  CASE(fork_after_removal);
  CASE(signals);
  CASE(signals_in_child);
  CASE(file_limit);
  CASE(memory);
  return 2;
}
