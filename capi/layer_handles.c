//go:build linux

/* The set of the layer's programs and kernels, by which a call on any other handle passes through without entering Go. */
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>

#include "layer.h"

static void *trees[WATCHED_KERNEL + 1];
static atomic_size_t counts[WATCHED_KERNEL + 1];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void acquire(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }
__attribute__((constructor)) static void survive_fork(void) { pthread_atfork(acquire, release, release); }

static int compare(const void *a, const void *b) { return ((handle)a > (handle)b) - ((handle)a < (handle)b); }

void track(handle object, kind as) {
  acquire();
  for (kind k = PROGRAM; k <= WATCHED_KERNEL; k++)
    if (tdelete((void *)object, &trees[k], compare)) counts[k]--;
  if (as != UNTRACKED && tsearch((void *)object, &trees[as], compare)) counts[as]++;
  release();
}

static int is(handle object, kind k) {
  if (counts[k] == 0) return 0;
  acquire();
  int found = tfind((void *)object, &trees[k], compare) != NULL;
  release();
  return found;
}

int is_watched(handle kernel) { return is(kernel, WATCHED_KERNEL); }

kind kind_of(handle object) {
  return is(object, PROGRAM) ? PROGRAM : is(object, KERNEL) || is_watched(object) ? KERNEL : UNTRACKED;
}
