//go:build linux

#define _GNU_SOURCE
#include "fork.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static pid_t first_process, copy_process;
static void *copy;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The library's file, as it was at the start: the process may change its folder, and an upgrade may replace the file. */
static char *path;
static struct stat original;

/* A descendant may be given the process id of an ancestor that has ended. */
static void forget_parent(void) {
  first_process = copy_process = 0;
  pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor)) static void remember(void) {
  Dl_info self;
  first_process = getpid();
  if (dladdr((void *)remember, &self) && stat(self.dli_fname, &original) == 0) path = realpath(self.dli_fname, NULL);
  pthread_atfork(NULL, NULL, forget_parent);
}

/* The dynamic linker loads a file only once, so the copy needs a file and a name of its own. */
static void *load_copy(void) {
  void *loaded = NULL;
  struct stat now;
  int from = path ? open(path, O_RDONLY | O_CLOEXEC) : -1, to = memfd_create("libspirvbridge.so", MFD_CLOEXEC);
  if (from >= 0 && to >= 0 && fstat(from, &now) == 0 && now.st_ino == original.st_ino && now.st_mtime == original.st_mtime) {
    off_t copied = 0;
    while (sendfile(to, from, &copied, now.st_size - copied) > 0) continue;
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/fd/%d", getpid(), to);
    if (copied == now.st_size) loaded = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  }
  if (from >= 0) close(from);
  if (to >= 0) close(to);
  return loaded;
}

void *living(const char *name, void *own) {
  pid_t process = getpid();
  if (process == first_process) return own;
  pthread_mutex_lock(&lock);
  if (copy_process != process) copy = load_copy(), copy_process = process;
  void *function = copy ? dlsym(copy, name) : NULL;
  pthread_mutex_unlock(&lock);
  return function;
}
