/* The results and the errors of each function. */
#include "check.h"

#define SAME(a, b) (strcmp(a, b) == 0)

static spirvbridge_output *output;

/* These two look at the last output. */
static int has(const char *text) { return memmem(output->data, output->size, text, strlen(text)) != NULL; }
static uint32_t word(int index) { return ((const uint32_t *)output->data)[index]; }

static const spirvbridge_description *described(const spirvbridge_module *module) {
  const spirvbridge_description *description;
  OK(spirvbridge_describe(module, &description, &error));
  return description;
}

static int listed(const char *const *names, const char *name) {
  while (*names && !SAME(*names, name)) names++;
  return *names != NULL;
}

static spirvbridge_module *program(void) {
  spirvbridge_module *open = load_text(kernels), *twice = load_text(library), *linked;
  OK(spirvbridge_link(&open, 1, &twice, 1, &linked, &error));
  return linked;
}

void inspection(void) {
  CHECK(spirvbridge_version()[0] == 'v');
  char *input = strdup(kernels);
  spirvbridge_module *module = load_text(input);
  memset(input, 0, strlen(input));
  const spirvbridge_description *d = described(module);
  CHECK(d == described(module) && d->address_bits == 64 && d->kernel_count == 2);
  CHECK(d->constant_count == 1 && d->constants[0].id == 7 && d->constants[0].size == 4 && d->constants[0].bits == 1111);
  CHECK(SAME(d->imports[0], "twice") && !d->imports[1] && listed(d->exports, "store"));
  const spirvbridge_kernel *store = d->kernels[0], *idle = d->kernels[1];
  CHECK(SAME(store->name, "store") && store->local_size[0] == 8 && store->local_size[1] == 4 && store->local_size[2] == 2);
  CHECK(SAME(idle->name, "idle") && idle->param_count == 0 && idle->local_size[0] == 0 && idle->subgroup_size == 0);
  const spirvbridge_param *out = store->params[0];
  CHECK(store->param_count == 1 && SAME(out->name, "out") && SAME(out->kind, "global") && out->type_size == 4);
  CHECK(strstr(out->type_name, "int*") && SAME(out->access, "") && SAME(out->qualifiers, ""));
}

void derivation(void) {
  translate(2222);
  spirvbridge_module *both[] = {load_text(kernels), load_text(library)}, *result;
  OK(spirvbridge_specialize(both[0], &(spirvbridge_constant){7, 4, 5}, 1, &result, &error));
  CHECK(described(result)->constant_count == 0 && described(both[0])->constant_count == 1);
  OK(spirvbridge_specialize(both[0], NULL, 0, &result, &error));
  CHECK(described(result)->constant_count == 1);
  FAILS(spirvbridge_specialize(both[0], &(spirvbridge_constant){7, 8, 5}, 1, &result, &error), BAD_ARGUMENT, "7");

  OK(spirvbridge_link(both, 2, NULL, 0, &result, &error));
  CHECK(!described(result)->imports[0] && listed(described(result)->exports, "unused"));
  CHECK(!listed(described(program())->exports, "unused"));
  OK(spirvbridge_load(library, strlen(library), "second.ll", &both[0], &error));
  FAILS(spirvbridge_link(both, 2, NULL, 0, &result, &error), INVALID, "second.ll");

  OK(spirvbridge_keep(program(), (const char *[]){"idle", NULL}, &result, &error));
  CHECK(described(result)->kernel_count == 1 && SAME(described(result)->kernels[0]->name, "idle"));
  FAILS(spirvbridge_keep(program(), (const char *[]){"absent", NULL}, &result, &error), BAD_ARGUMENT, "absent");

  FAILS(spirvbridge_executable(load_text(kernels), &result, &error), UNSUPPORTED, "twice");
  OK(spirvbridge_executable(program(), &result, &error));
  CHECK(described(result)->constant_count == 0 && described(result)->kernel_count == 2);
}

void outputs(void) {
  spirvbridge_module *module = program(), *again;
  OK(spirvbridge_to_spirv(module, OPTIONS(spirv, .max_version = SPIRVBRIDGE_SPIRV_VERSION(1, 0)), &output, &error));
  CHECK(word(0) == 0x07230203 && word(1) == 0x10000 && ((const char *)output->data)[output->size] == 0);
  OK(spirvbridge_load(output->data, output->size, NULL, &again, &error));
  CHECK(described(again)->kernel_count == 2 && described(again)->constant_count == 1);
  FAILS(spirvbridge_to_spirv(module, OPTIONS(spirv, .max_version = 14), &output, &error), BAD_ARGUMENT, "");
  FAILS(spirvbridge_to_spirv(module, OPTIONS(spirv, .extensions = "+SPV_none"), &output, &error), BAD_ARGUMENT, "SPV_none");

  spirvbridge_module *odd = load_text("target triple = \"spir64\"\n@f = addrspace(1) global ptr @g\ndefine spir_func void @g() {\n  ret void\n}\n");
  CHECK(spirvbridge_to_spirv(odd, NULL, &output, &error) == SPIRVBRIDGE_UNSUPPORTED && !output);
  CHECK(SAME(error->missing_extension, "SPV_INTEL_function_pointers") && error->missing_version == 0);
  OK(spirvbridge_to_spirv(odd, OPTIONS(spirv, .extensions = "-all,+SPV_INTEL_function_pointers"), &output, &error));
  CHECK(has("SPV_INTEL_function_pointers"));

  OK(spirvbridge_to_llvm(module, NULL, &output, &error));
  CHECK(memcmp(output->data, "BC\xc0\xde", 4) == 0);
  OK(spirvbridge_to_llvm(module, OPTIONS(llvm, .text = 1, .llvm_version = 14, .kernel_arg_names = 1), &output, &error));
  CHECK(has("i32 addrspace(1)*") && has("kernel_arg_name") && strlen(output->data) == output->size);
  FAILS(spirvbridge_to_llvm(module, OPTIONS(llvm, .builtins = 3), &output, &error), BAD_ARGUMENT, "builtins");
  FAILS(spirvbridge_to_llvm(module, OPTIONS(llvm, .llvm_version = 3), &output, &error), BAD_ARGUMENT, "");

  OK(spirvbridge_to_opencl_c(module, NULL, &output, &error));
  CHECK(has("store(") && has("reqd_work_group_size(8, 4, 2)"));
  FAILS(spirvbridge_to_opencl_c(module, OPTIONS(opencl_c, .target = "cl9"), &output, &error), BAD_ARGUMENT, "cl9");

  OK(spirvbridge_to_ptx(module, OPTIONS(ptx, .target = "sm_80"), &output, &error));
  CHECK(has(".target sm_80") && has(".entry store") && has("2222"));
  FAILS(spirvbridge_to_ptx(module, NULL, &output, &error), BAD_ARGUMENT, "");

  OK(spirvbridge_to_amdgpu(module, OPTIONS(amdgpu, .target = "gfx90a", .format = SPIRVBRIDGE_AMDGPU_TEXT), &output, &error));
  CHECK(has("amdgpu_kernel void @store"));
  FAILS(spirvbridge_to_amdgpu(module, NULL, &output, &error), BAD_ARGUMENT, "");
  FAILS(spirvbridge_to_amdgpu(module, OPTIONS(amdgpu, .target = "gfx90a", .format = 4), &output, &error), BAD_ARGUMENT, "format");
  FAILS(spirvbridge_to_amdgpu(module, OPTIONS(amdgpu, .target = "gfx90a", .clang = "testdata/absent"), &output, &error), MISSING_TOOL, "");
}

void code_object(void) {
  OK(spirvbridge_to_amdgpu(program(), OPTIONS(amdgpu, .target = "gfx90a", .clang = getenv("CLANG"), .rocm_path = getenv("ROCM")), &output, &error));
  CHECK(memcmp(output->data, "\177ELF", 4) == 0 && has("store.kd"));
}

void bad_inputs(void) {
  spirvbridge_module *module = program(), *result = module;
  FAILS(spirvbridge_load("junk", 4, NULL, &result, &error), INVALID, "");
  CHECK(!result);
  CHECK(spirvbridge_load("junk", 4, NULL, &result, NULL) == SPIRVBRIDGE_INVALID);
  FAILS(spirvbridge_load(NULL, 0, NULL, &result, &error), INVALID, "");
  FAILS(spirvbridge_load(kernels, 0, NULL, &result, &error), INVALID, "");
  FAILS(spirvbridge_load(NULL, 4, NULL, &result, &error), BAD_ARGUMENT, "null");
  FAILS(spirvbridge_load(kernels, SIZE_MAX, NULL, &result, &error), TOO_LARGE, "limit");
  FAILS(spirvbridge_load(kernels, strlen(kernels), NULL, NULL, &error), BAD_ARGUMENT, "null");
  OK(spirvbridge_to_spirv(module, NULL, &output, &error));
  FAILS(spirvbridge_load(output->data, output->size - 4, NULL, &result, &error), INVALID, "");

  FAILS(spirvbridge_specialize(module, NULL, 1, &result, &error), BAD_ARGUMENT, "null");
  FAILS(spirvbridge_link(NULL, 0, NULL, 0, &result, &error), BAD_ARGUMENT, "");
  FAILS(spirvbridge_link(NULL, 1, NULL, 0, &result, &error), BAD_ARGUMENT, "null");
  FAILS(spirvbridge_link(&module, 1, NULL, 1, &result, &error), BAD_ARGUMENT, "null");
  FAILS(spirvbridge_keep(module, NULL, &result, &error), BAD_ARGUMENT, "null");
  FAILS(spirvbridge_describe(module, NULL, &error), BAD_ARGUMENT, "null");
  FAILS(spirvbridge_to_llvm(module, NULL, NULL, &error), BAD_ARGUMENT, "null");
  spirvbridge_error_free(NULL), spirvbridge_output_free(NULL);
}

void bad_handles(void) {
  spirvbridge_module *good = program(), *freed = program(), *result;
  const spirvbridge_description *description = described(freed);
  spirvbridge_module_free(freed);
  program(); /* must not take the freed one's handle */
  spirvbridge_module *wrong[] = {NULL, freed, (spirvbridge_module *)kernels, (spirvbridge_module *)1};
  for (int i = 0; i < 4; i++) {
    spirvbridge_module *bad = wrong[i];
    FAILS(spirvbridge_describe(bad, &description, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_specialize(bad, NULL, 0, &result, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_link(&bad, 1, NULL, 0, &result, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_link(&good, 1, &bad, 1, &result, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_keep(bad, (const char *[]){"idle", NULL}, &result, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_executable(bad, &result, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_to_spirv(bad, NULL, &output, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_to_llvm(bad, NULL, &output, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_to_opencl_c(bad, NULL, &output, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_to_ptx(bad, NULL, &output, &error), BAD_ARGUMENT, "module");
    FAILS(spirvbridge_to_amdgpu(bad, NULL, &output, &error), BAD_ARGUMENT, "module");
    CHECK(!description && !result && !output);
    spirvbridge_module_free(bad);
  }
  CHECK(described(good)->kernel_count == 2);
}

void option_sizes(void) {
  spirvbridge_module *module = program();
  spirvbridge_llvm_options earlier = {offsetof(spirvbridge_llvm_options, builtins), .text = 1, .builtins = 99};
  OK(spirvbridge_to_llvm(module, &earlier, &output, &error));
  CHECK(has("define "));

  struct {
    spirvbridge_llvm_options known;
    uint64_t added;
  } later = {{sizeof later, .text = 1}, 0};
  OK(spirvbridge_to_llvm(module, &later.known, &output, &error));
  CHECK(has("define "));
  later.added = 1;
  FAILS(spirvbridge_to_llvm(module, &later.known, &output, &error), BAD_ARGUMENT, "this version");

  size_t impossible[] = {0, 4, sizeof(size_t) + 3 /* ends inside a pointer */, SIZE_MAX};
  for (int i = 0; i < 4; i++) {
    spirvbridge_opencl_c_options options = {impossible[i], .target = "cl1.2"};
    FAILS(spirvbridge_to_opencl_c(module, &options, &output, &error), BAD_ARGUMENT, "struct_size");
  }
}
