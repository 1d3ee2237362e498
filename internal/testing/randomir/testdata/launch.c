// Launches the kernels of a shared library. Each request on the standard input is a kernel's name in NAME bytes and its
// input. Each answer is a byte, the signal that ended the launch or 0, and the output. A trap is an ordinary end.
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, signal); }

static void limit(int microseconds) {
  struct itimerval timer = {.it_value.tv_usec = microseconds};
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

int main(int count, char **args) {
  static char stack[1 << 16], name[NAME];
  static _Alignas(256) char in[INPUT], out[OUTPUT];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const int signals[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGVTALRM};
  for (unsigned i = 0; i < sizeof signals / sizeof *signals; i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL);
  void *library = dlopen(args[1], RTLD_NOW);
  while (library && fread(name, NAME, 1, stdin) && fread(in, INPUT, 1, stdin)) {
    void (*kernel)(char *, char *) = dlsym(library, name);
    if (!kernel)
      break;
    memset(out, 0, OUTPUT);
    int signal = sigsetjmp(recovery, 1);
    if (!signal) {
      limit(300000);
      kernel(out, in);
    }
    limit(0);
    putchar(signal == SIGILL ? 0 : signal);
    fwrite(out, OUTPUT, 1, stdout);
  }
  const char *error = dlerror();
  return error && fputs(error, stderr) >= 0;
}
