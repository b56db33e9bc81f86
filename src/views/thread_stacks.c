/* Each thread's high-water mark on its stack. */
#include "profile/user_place.h"
#include "views/resident.h"

/* The runtime gives this for a stack without a limit. */
#define UNLIMITED_BYTES (1ULL << 36)

static void fill_row(json_t *row, const struct profile *profile, const struct footprint_item *own)
{
    row_set_count(row, "bytes", own->stack_bytes);
    row_set_count_if(row, "limit_bytes", own->stack_limit_bytes < UNLIMITED_BYTES,
                     own->stack_limit_bytes);
    /* A sample that was nowhere near the mark says nothing about it. */
    bool was_sampled = own->sampled_stack_bytes >= own->stack_bytes / 4 * 3;
    user_place_describe(row, profile,
                        user_place_of(profile, was_sampled ? own->deepest_sample : 0, true));
}

json_t *thread_stacks(const struct report *report)
{
    json_t *rows = json_array();
    ARRAY_EACH (process, &report->selection.processes) {
        struct profile_footprint footprint = profile_footprint(report->selection.profile, *process);
        ARRAY_EACH (thread, &footprint.threads) {
            if (!thread->own.stack_bytes ||
                !selection_has_thread(&report->selection, thread->thread))
                continue;
            json_t *row = table_add_row(rows);
            row_set_rank(row, *process);
            row_set_count(row, "thread", thread->thread);
            fill_row(row, report->profile, &thread->own);
        }
        profile_footprint_free(&footprint);
    }
    rows_sort(rows, "bytes");
    return rows;
}
