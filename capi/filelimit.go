//go:build linux

package main

/*
#include <sys/resource.h>

static struct rlimit hosts;

// The priority puts it ahead of the start of Go's runtime.
__attribute__((constructor(101))) static void remember_file_limit(void) { getrlimit(RLIMIT_NOFILE, &hosts); }

static void restore_file_limit(void) {
  struct rlimit now;
  if (getrlimit(RLIMIT_NOFILE, &now) == 0 && now.rlim_max == hosts.rlim_max && now.rlim_cur == now.rlim_max - 1) setrlimit(RLIMIT_NOFILE, &hosts);
}
*/
import "C"

// Package syscall raises the limit on open files to one below the hard limit. That would break a host that calls select,
// and its children would inherit it.
func init() { C.restore_file_limit() }
