/* What the cases of main.c share. A case prints only when it fails. */
#pragma once
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spirvbridge.h"

#define CHECK(condition) \
  if (!(condition)) fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), _Exit(1)

/* The last argument of the call in OK or FAILS is &error. */
extern _Thread_local spirvbridge_error *error;

#define OK(call) expect(call, SPIRVBRIDGE_OK, "", __FILE__, __LINE__)
#define FAILS(call, kind, words) expect(call, SPIRVBRIDGE_##kind, words, __FILE__, __LINE__)
#define OPTIONS(format, ...) (&(spirvbridge_##format##_options){sizeof(spirvbridge_##format##_options), __VA_ARGS__})

void expect(spirvbridge_status status, spirvbridge_status wanted, const char *words, const char *file, int line);
spirvbridge_module *load_text(const char *text);

/* The texts of main.spvasm, and of a library for it. */
extern char kernels[];
extern const char library[];

/* Loads, specializes, links and writes, and checks that the value is in the result. */
void translate(unsigned value);

void inspection(void), derivation(void), outputs(void), code_object(void), bad_inputs(void), bad_handles(void), option_sizes(void);
void threads(void), forks(void), forks_while_busy(void), fork_after_removal(void);
void signals(void), signals_in_child(void), file_limit(void), memory(void);
