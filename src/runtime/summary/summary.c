#include "runtime/summary/summary.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "arch/clock.h"
#include "link/keeper_link.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/regions/hot_path.h"
#include "runtime/summary/relay.h"

#define KEEPER_PATIENCE_NS (10 * NS_PER_S)
#define MERGE_PATIENCE_NS (120 * NS_PER_S)

enum { FORTRAN_OUTPUT_UNIT = 6 };

static _Atomic uint32_t summary_count;
static _Atomic uint64_t spent_ns, spent_ticks;

bool summary_is_possible(void)
{
    return process_is_recorded() && !(process.arena.header->info.flags & PROCESS_FORKED);
}

static void flush_fortran_output(void)
{
    union {
        void *found;
        void (*call)(const int32_t *unit);
    } flush = {dlsym(RTLD_DEFAULT, "_gfortran_flush_i4")};
    if (flush.found)
        flush.call(&(int32_t){FORTRAN_OUTPUT_UNIT});
}

static bool hand_in(const struct summary_request *request, const int *descriptors, size_t count)
{
    struct keeper_link link = keeper_connect(&process.session);
    char taken = 0;
    bool answered = keeper_send_message(link, request, sizeof *request, descriptors, count) &&
                    keeper_receive(link, &taken, 1, KEEPER_PATIENCE_NS);
    keeper_disconnect(link);
    return answered && taken;
}

static bool hand_in_and_print(const struct summary_request *request)
{
    struct relay relay;
    bool printed = relay_open(&relay) && hand_in(request, relay.inlets, RELAY_STREAMS) &&
                   relay_copy(&relay, process.settings.summary_wait_ns + MERGE_PATIENCE_NS);
    relay_close(&relay);
    return printed;
}

/* Stops the clocks of this thread's open regions for that span. */
static void leave_out_of_regions(uint64_t from_ticks, uint64_t from_clock, uint64_t to_ticks)
{
    struct regions *regions = thread_current ? &thread_current->regions : NULL;
    if (!regions || !regions->stack || !regions->timed || regions->item->region_ticks > from_ticks)
        return;
    region_charge(regions, *regions->top, from_ticks, from_clock);
    uint64_t measured_ticks = from_ticks - regions->item->pauses.at_region;
    regions->item->region_ticks = to_ticks;
    regions->item->pauses.at_region = process_paused_ticks(to_ticks);
    for (struct region_step **open = regions->top; open > regions->stack; open--) {
        struct region_name *name = region_name_at(regions, (*open)->name_offset);
        uint64_t before_ticks =
            saturating_difference(measured_ticks, name->opened_ticks - name->paused_at_open);
        name->opened_ticks = to_ticks;
        name->paused_at_open = regions->item->pauses.at_region;
        name->total_ticks += before_ticks; /* 0 when recursion brings the name again */
    }
}

void summary_print(enum summary_kind kind, enum summary_occasion occasion)
{
    int saved_errno = errno;
    if (thread_current)
        brief_calls_resume_timing(&thread_current->regions);
    const struct process_info *info = &process.arena.header->info;
    const struct summary_request request = {.request = REQUEST_SUMMARY,
                                            .kind = kind,
                                            .number = ++summary_count,
                                            .asked = clock_moment(info->flags),
                                            .spent = {spent_ns, spent_ticks}};
    uint64_t pause_clock = process_pause_clock();
    fflush(stdout);
    if (occasion == SUMMARY_ON_REQUEST)
        flush_fortran_output();
    if (info->rank > 0)
        hand_in(&request, NULL, 0);
    else if (!hand_in_and_print(&request))
        process_warn_once_a_job(kind == SUMMARY_OFT ? "no Performance Summary, as the keeper is "
                                                      "gone or cannot write in a run folder"
                                                    : "no table of timers, as the keeper is gone "
                                                      "or cannot write in a run folder");
    struct moment done = clock_moment(info->flags);
    leave_out_of_regions(request.asked.ticks, pause_clock, done.ticks);
    spent_ns += done.ns - request.asked.ns;
    spent_ticks += done.ticks - request.asked.ticks;
    errno = saved_errno;
}
