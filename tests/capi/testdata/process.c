/* The library as a guest in a process: threads, forks, signals, limits and memory. */
#include "check.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { thread_count = 16 };

static spirvbridge_module *shared;
static atomic_uint next_value = 1000;
static atomic_bool stop;

static void *work(void *unused) {
  do {
    const spirvbridge_description *description;
    spirvbridge_output *output;
    OK(spirvbridge_describe(shared, &description, &error));
    OK(spirvbridge_to_llvm(shared, OPTIONS(llvm, .text = 1), &output, &error));
    CHECK(description->kernel_count == 2 && strstr(output->data, "@twice(i32 1111)"));
    spirvbridge_output_free(output);
    translate(next_value++);
  } while (!stop);
  return NULL;
}

static void while_busy(int count, void (*action)(void)) {
  pthread_t workers[thread_count];
  shared = load_text(kernels);
  for (int i = 0; i < count; i++) CHECK(pthread_create(&workers[i], NULL, work, NULL) == 0);
  action();
  stop = 1;
  for (int i = 0; i < count; i++) CHECK(pthread_join(workers[i], NULL) == 0);
}

/* Makes enough garbage that the collector runs, which needs the runtime's own threads. */
static void translate_often(void) {
  for (unsigned value = 0; value < 40; value++) translate(value);
}

void threads(void) { while_busy(thread_count, translate_often); }

static void in_child(void (*action)(void)) {
  int status;
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    alarm(60); /* a hang must not outlive the test */
    action();
    exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void descend(void) {
  static int generation;
  const spirvbridge_description *description;
  spirvbridge_module *own = load_text(kernels);
  FAILS(spirvbridge_describe(shared, &description, &error), BAD_ARGUMENT, "fork");
  spirvbridge_module_free(shared);
  shared = own;
  if (++generation < 3) in_child(descend);
  translate_often();
  OK(spirvbridge_describe(own, &description, &error));
}

void forks(void) {
  in_child(translate_often); /* before the parent's first call */
  shared = load_text(kernels);
  CHECK(chdir("/") == 0);
  in_child(descend);
  translate_often();
}

static void fork_often(void) {
  for (int i = 0; i < 5; i++) in_child(translate_often);
}

void forks_while_busy(void) { while_busy(2, fork_often); }

static void cannot_load(void) {
  spirvbridge_module *module;
  FAILS(spirvbridge_load(kernels, strlen(kernels), NULL, &module, &error), INTERNAL, "forked");
  spirvbridge_module_free(shared);
}

void fork_after_removal(void) {
  shared = load_text(kernels);
  CHECK(unlink(getenv("LIBRARY")) == 0);
  in_child(cannot_load);
  translate(1);
}

static sigjmp_buf recovery;
static volatile sig_atomic_t caught;

static void on_signal(int number) {
  caught = number;
  if (number == SIGSEGV) siglongjmp(recovery, 1);
}

static const int handled[] = {SIGSEGV, SIGINT, SIGTERM, SIGUSR1, SIGPIPE, SIGPROF};

enum { most_files = 200 };

/* The program's preinit_array runs before any library starts, so this is the process that the library finds. */
static void prepare_process(void) {
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){most_files, files.rlim_max});
  for (size_t i = 0; i < sizeof handled / sizeof *handled; i++) sigaction(handled[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
}
__attribute__((section(".preinit_array"), used)) static void (*before_libraries)(void) = prepare_process;

static void keeps_file_limit(void) {
  translate(1);
  CHECK(sysconf(_SC_OPEN_MAX) == most_files);
}

void file_limit(void) {
  keeps_file_limit();
  in_child(keeps_file_limit);
}

void signals(void) {
  translate_often();
  for (size_t i = 1; i < sizeof handled / sizeof *handled; i++) CHECK(raise(handled[i]) == 0 && caught == handled[i]);
  volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!sigsetjmp(recovery, 1)) *forbidden = 1;
  CHECK(caught == SIGSEGV);
  translate_often();
}

void signals_in_child(void) {
  translate(1);
  in_child(signals);
}

static void cycle(int count) {
  while (count--) {
    spirvbridge_module *module = load_text(kernels), *result;
    const spirvbridge_description *description;
    spirvbridge_output *output;
    OK(spirvbridge_describe(module, &description, &error));
    OK(spirvbridge_to_spirv(module, NULL, &output, &error));
    spirvbridge_output_free(output);
    spirvbridge_module_free(module);
    FAILS(spirvbridge_executable(module, &result, &error), BAD_ARGUMENT, "freed");
  }
}

static long resident_bytes(void) {
  long pages;
  FILE *file = fopen("/proc/self/statm", "r");
  CHECK(file && fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE);
}

/* The bounds are below one block of malloc, and one module's text, for each cycle. */
void memory(void) {
  cycle(1000);
  long resident = resident_bytes(), allocated = mallinfo2().uordblks;
  cycle(10000);
  CHECK((long)mallinfo2().uordblks - allocated < 10000 * 16);
  CHECK(resident_bytes() - resident < 10000 * (long)strlen(kernels));
}
