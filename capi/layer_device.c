//go:build linux

/* Makes a device that has a compiler, and takes no SPIR-V, say that it does. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"

enum { COMPILER_AVAILABLE = 0x1028, EXTENSIONS = 0x1030, IL_VERSION = 0x105B, EXTENSIONS_WITH_VERSION = 0x1060, ILS_WITH_VERSION = 0x1061 };

typedef struct {
  uint32_t version;
  char name[64];
} name_version;

#define EXTENSION "cl_khr_il_program"
#define VERSIONS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6)
#define AS_TEXT(minor) " SPIR-V_1." #minor
#define AS_ENTRY(minor) {1 << 22 | minor << 12, "SPIR-V"},

int32_t answer(const void *bytes, size_t count, size_t size, void *value, size_t *needed) {
  if (value && size < count) return INVALID_VALUE;
  if (value) memcpy(value, bytes, count);
  if (needed) *needed = count;
  return 0;
}

/* Returns the driver's answer, or an empty one, with room after it for one more name. NULL if there is no memory. */
static char *ask(handle device, uint32_t name, size_t *size) {
  if (NEXT(clGetDeviceInfo)(device, name, 0, NULL, size)) *size = 0;
  char *bytes = calloc(*size + sizeof(name_version), 1);
  if (bytes && *size && NEXT(clGetDeviceInfo)(device, name, *size, bytes, NULL)) *size = 0;
  return bytes;
}

static int needs_us(handle device) {
  uint32_t compiles = 0;
  size_t size;
  NEXT(clGetDeviceInfo)(device, COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL);
  char *languages = compiles ? ask(device, IL_VERSION, &size) : NULL;
  int needs = languages && !strstr(languages, "SPIR-V");
  free(languages);
  return needs;
}

static size_t add_extension(uint32_t name, char *list, size_t size) {
  if (name == EXTENSIONS) {
    if (!strstr(list, EXTENSION)) strcat(list, *list && list[strlen(list) - 1] != ' ' ? " " EXTENSION : EXTENSION);
    return strlen(list) + 1;
  }
  name_version *entry = (name_version *)list;
  for (; (char *)entry < list + size; entry++)
    if (!strcmp(entry->name, EXTENSION)) return size;
  *entry = (name_version){1 << 22, EXTENSION};
  return size + sizeof *entry;
}

int32_t our_clGetDeviceInfo(handle device, QUERY_PARAMETERS) {
  static const char text[] = VERSIONS(AS_TEXT);
  static const name_version entries[] = {VERSIONS(AS_ENTRY)};
  int concerns_us = name == IL_VERSION || name == ILS_WITH_VERSION || name == EXTENSIONS || name == EXTENSIONS_WITH_VERSION;
  if (!concerns_us || !needs_us(device)) return NEXT(clGetDeviceInfo)(device, QUERY);
  if (name == IL_VERSION) return answer(text + 1, sizeof text - 1, size, value, needed);
  if (name == ILS_WITH_VERSION) return answer(entries, sizeof entries, size, value, needed);
  size_t count;
  char *list = ask(device, name, &count);
  if (!list) return OUT_OF_HOST_MEMORY;
  int32_t status = count ? answer(list, add_extension(name, list, count), size, value, needed) : NEXT(clGetDeviceInfo)(device, QUERY);
  free(list);
  return status;
}
