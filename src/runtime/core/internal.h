/* What libhookline.so offers to libhookline-preload.so. It is no public interface. */
#ifndef HOOKLINE_RUNTIME_INTERNAL_H
#define HOOKLINE_RUNTIME_INTERNAL_H

#include "format/process.h"
#include "unwind/unwind.h"

void hookline_internal_set_flag(enum process_flag flag);

void hookline_internal_mpi_abort(int code);

/* An OpenMP parallel region, from the thread that starts it. `site` is the program's call, which
 * lasts until the close. The result may be NULL, which the other two accept. */
struct team *hookline_internal_team_open(struct call_site site);
void hookline_internal_team_close(struct team *team);

/* The calling thread now works for `team`. Returns what to enter when it has finished. */
struct team *hookline_internal_team_enter(struct team *team);

#endif
