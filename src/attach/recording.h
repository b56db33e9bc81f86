/* An arena that is filled from outside, as the runtime and the keeper would have filled it. */
#ifndef HOOKLINE_ATTACH_RECORDING_H
#define HOOKLINE_ATTACH_RECORDING_H

#include "arena/module_list.h"
#include "arena/sample_tree.h"
#include "arena/timeline.h"
#include "attach/mapped_files.h"
#include "attach/target.h"
#include "attach/thread_copy.h"
#include "link/settings.h"

struct recorded_slot {
    struct thread_item *item;
    struct sample_tree running, blocked;
    struct timeline timeline;
    struct call_stack blocked_stack;
};

struct recording {
    struct target target;
    struct arena arena;
    struct module_list modules, blocked_modules;
    struct mapped_files files;
    uint64_t files_due_ns, executable;
    struct unwinder *unwinder;
    ARRAY(struct recorded_slot *) slots;
    ARRAY(char) command;
    bool has_command; /* in the arena */
    int death_descriptor;
};

/* Returns NULL or a new string; recording_close must follow either. It must not move afterwards. */
char *recording_open(struct recording *recording, int pid, const struct settings *settings);
void recording_close(struct recording *recording);

static inline struct process_info *recording_info(const struct recording *recording)
{
    return &recording->arena.header->info;
}

/* Notes the time, the process's use of the CPU and memory, and an exec. False once it has ended. */
bool recording_observe(struct recording *recording);

/* NULL if there is no room. */
struct recorded_slot *recording_begin_thread(struct recording *recording, int tid);
void recording_end_thread(struct recording *recording, struct recorded_slot *slot);

void recording_add_running(struct recording *recording, struct recorded_slot *slot,
                           const struct thread_copy *snapshot, uint64_t weight_ns);

/* `position` is NULL for a thread that has not run since the last such call. */
void recording_add_blocked(struct recording *recording, struct recorded_slot *slot,
                           const struct thread_position *position, uint64_t weight_ns);

/* Completes the arena, with how the process ended or that it was left running. */
void recording_finish(struct recording *recording);

/* Returns the arena's chunks as a record stores them. The caller frees them. */
void *recording_body(struct recording *recording, size_t *bytes);

#endif
