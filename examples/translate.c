/* Links SPIR-V or LLVM IR files, fixes specialization constants, lists the kernels, and writes SPIR-V 1.2.
 *
 *   cc translate.c $(pkg-config --cflags --libs spirvbridge) -o translate
 *   ./translate OUTPUT INPUT [INPUT | ID=INT32]...
 */
#include <inttypes.h>
#include <spirvbridge.h>
#include <stdio.h>
#include <stdlib.h>

static spirvbridge_error *error;

static void check(spirvbridge_status status) {
  if (status == SPIRVBRIDGE_OK) return;
  fprintf(stderr, "translate: %s\n", error->message);
  spirvbridge_error_free(error);
  exit(1);
}

static void check_file(int succeeded, const char *path) {
  if (succeeded) return;
  perror(path);
  exit(1);
}

static spirvbridge_module *load(const char *path) {
  FILE *file = fopen(path, "rb");
  check_file(file && fseek(file, 0, SEEK_END) == 0, path);
  size_t size = ftell(file);
  void *input = malloc(size + 1);
  rewind(file);
  check_file(input && fread(input, 1, size, file) == size, path);
  fclose(file);

  spirvbridge_module *module;
  check(spirvbridge_load(input, size, path, &module, &error));
  free(input); /* the module has a copy */
  return module;
}

static void list_kernels(const spirvbridge_module *module) {
  const spirvbridge_description *description;
  check(spirvbridge_describe(module, &description, &error));
  for (size_t k = 0; k < description->kernel_count; k++) {
    const spirvbridge_kernel *kernel = description->kernels[k];
    printf("%s(", kernel->name);
    for (size_t p = 0; p < kernel->param_count; p++) printf("%s%s %s", p ? ", " : "", kernel->params[p]->type_name, kernel->params[p]->name);
    puts(")");
  }
}

static void save(const spirvbridge_module *module, const char *path) {
  spirvbridge_spirv_options options = {.struct_size = sizeof options, .max_version = SPIRVBRIDGE_SPIRV_VERSION(1, 2)};
  spirvbridge_output *output;
  check(spirvbridge_to_spirv(module, &options, &output, &error));
  FILE *file = fopen(path, "wb");
  check_file(file && fwrite(output->data, 1, output->size, file) == output->size && fclose(file) == 0, path);
  spirvbridge_output_free(output);
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fprintf(stderr, "usage: translate OUTPUT INPUT [INPUT | ID=INT32]...\nspirvbridge %s\n", spirvbridge_version());
    return 1;
  }
  spirvbridge_module *inputs[argc], *linked, *specialized;
  spirvbridge_constant constants[argc];
  size_t input_count = 0, constant_count = 0;
  for (int i = 2; i < argc; i++) {
    uint32_t id;
    int32_t value;
    if (sscanf(argv[i], "%" SCNu32 "=%" SCNd32, &id, &value) == 2) {
      constants[constant_count++] = (spirvbridge_constant){.id = id, .size = sizeof value, .bits = (uint32_t)value};
    } else {
      inputs[input_count++] = load(argv[i]);
    }
  }

  check(spirvbridge_link(inputs, input_count, NULL, 0, &linked, &error));
  check(spirvbridge_specialize(linked, constants, constant_count, &specialized, &error));
  list_kernels(specialized);
  save(specialized, argv[1]);

  spirvbridge_module_free(specialized);
  spirvbridge_module_free(linked);
  while (input_count) spirvbridge_module_free(inputs[--input_count]);
  return 0;
}
