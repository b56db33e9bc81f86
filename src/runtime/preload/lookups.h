#ifndef HOOKLINE_RUNTIME_PRELOAD_LOOKUPS_H
#define HOOKLINE_RUNTIME_PRELOAD_LOOKUPS_H

/* dlsym, except that it finds none of our MPI stand-ins that has no real function behind it. */
void *lookups_dlsym(void *handle, const char *name);

#endif
