/* Go's runtime does not survive fork, since its threads are gone. So a child loads a copy of this library, with a new one. */
#pragma once

#define HIDDEN __attribute__((visibility("hidden")))

/* Returns the function of that name whose runtime is alive in this process: own, or the copy's. NULL if there is no copy. */
HIDDEN void *living(const char *name, void *own);

#define LIVING(function) ((__typeof__(&function))living(#function, function))
