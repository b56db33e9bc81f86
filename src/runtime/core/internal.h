/* What libhookline.so offers to libhookline-preload.so. It is no public interface. */
#ifndef HOOKLINE_RUNTIME_INTERNAL_H
#define HOOKLINE_RUNTIME_INTERNAL_H

#include "format/process.h"
#include "format/sync.h"
#include "unwind/unwind.h"

void hookline_internal_set_flag(enum process_flag flag);

void hookline_internal_mpi_abort(int code);

/* An OpenMP parallel region, from the thread that starts it. `site` is the program's call, which
 * lasts until the close, or all 0; `code` names the region. The result may be NULL. */
struct team *hookline_internal_team_open(struct call_site site, const void *code);
void hookline_internal_team_close(void);

/* From each of its threads; number 0 is the starter. A worker stays until the close. */
void hookline_internal_team_join(struct team *team, uint32_t number, uint32_t size);

/* A barrier or a taskwait. The barrier that ends a region has no `code`, and needs no resuming. */
void hookline_internal_team_wait(enum sync_kind kind, const void *code);
void hookline_internal_team_resume(bool passed_barrier);

/* A task interrupts such a wait. The first returns what the second needs to go on with it. */
uint64_t hookline_internal_task_begin(void);
void hookline_internal_task_end(uint64_t interrupted);

enum lock_outlook { LOCK_BUSY, LOCK_MAYBE_FREE, LOCK_MAYBE_TESTED /* and then never got */ };

/* OpenMP's locks: the first two around a call that may wait, the third after one that did not. */
void hookline_internal_lock_ask(enum sync_kind kind, const void *lock, const void *code,
                                enum lock_outlook outlook);
void hookline_internal_lock_got(const void *lock);
void hookline_internal_lock_taken(const void *lock);

/* Around a call for one of libc's locks that is busy. The second follows if the first says so. */
bool hookline_internal_libc_wait(enum sync_kind kind, int holder_tid, struct call_site call);
void hookline_internal_libc_resume(const void *lock, bool taken);

/* Whether a second thread has been recorded. */
extern bool hookline_internal_threaded;

#endif
