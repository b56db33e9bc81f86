/* What libhookline.so offers to libhookline-preload.so. It is no public interface. */
#ifndef HOOKLINE_RUNTIME_INTERNAL_H
#define HOOKLINE_RUNTIME_INTERNAL_H

#include "format/process.h"

void hookline_internal_set_flag(enum process_flag flag);

#endif
