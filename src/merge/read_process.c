#include "merge/read_process.h"

#include "endings/call_sites.h"
#include "profile/tally.h"

static void add_image(struct read_process *process, const struct record_place *place,
                      const struct reading *reading)
{
    const struct cast_member *member = process->member;
    struct image image;
    if (!record_load(place, &image))
        return;
    call_sites_name(&image, &reading->endings->shelf);
    process->noticed_flags |= image.info.flags;
    image_costs_add(&process->costs, reading->contexts, &image, &reading->endings->shelf);
    if (place == member->leading)
        process->command = image_command(&image);
    thread_numbers_add(&process->threads, &image);
    if (process->command && place == member->images + member->image_count - 1)
        process_ending_read(&process->digest.ending, reading->endings, &image, &process->threads,
                            member->rank >= 0);
    image_free(&image);
}

static void add_cpu_time(struct contexts *contexts, const struct process_costs *costs)
{
    ARRAY_EXTEND(&contexts->cpu_ns, contexts->tree.keys.count + 1);
    ARRAY_EACH (cost, &costs->costs)
        if (cost_is_cpu_time(cost))
            contexts->cpu_ns.items[cost->context] += cost->value;
}

/* As in a report, idle helper threads' time off the CPU is left out. */
static void add_rank_costs(struct contexts *contexts, const struct read_process *process)
{
    ARRAY_EACH (cost, &process->costs.costs) {
        const struct numbered_thread *thread = &process->threads.items[cost->thread];
        if (cost->metric != METRIC_BLOCKED_NS || thread->number == 0 || thread->working)
            cost_summing_add(&contexts->rank_costs, cost);
    }
}

bool read_process(struct read_process *process, const struct cast_member *member,
                  const struct reading *reading)
{
    struct mpi_process *mpi = &process->digest.mpi;
    *process = (struct read_process){.member = member,
                                     .digest.mpi.rank = member->rank,
                                     .costs.started_ns = member->images[0].info.started.ns,
                                     .costs.mpi = mpi,
                                     .costs.trace = reading->trace};
    for (size_t i = 0; i < member->image_count; i++)
        add_image(process, &member->images[i], reading);
    if (!process->command)
        return false;
    add_cpu_time(reading->contexts, &process->costs);
    if (member->rank >= 0)
        add_rank_costs(reading->contexts, process);
    ARRAY_EACH (caller, &mpi->callers)
        caller->thread = process->threads.items[caller->thread].number;
    mpi_process_thin(mpi, reading->span_limit);
    return true;
}

static void renumber_arc_end(struct arc_end *end, const struct renumbering *numbers)
{
    if (end->location == NO_LOCATION)
        return;
    end->module = numbers->modules.items[end->module];
    end->location = numbers->locations.items[end->location];
}

void read_process_renumber(struct read_process *process, const struct renumbering *numbers)
{
    const uint32_t *contexts = numbers->contexts.items;
    struct process_costs *costs = &process->costs;
    ARRAY_EACH (cost, &costs->costs)
        cost->context = contexts[cost->context];
    ARRAY_EACH (sample, &costs->timeline)
        sample->context = contexts[sample->context];
    ARRAY_EACH (cost, &costs->io)
        cost->context = contexts[cost->context];
    ARRAY_EACH (wait, &costs->thread_waits.waits) {
        wait->context = contexts[wait->context];
        wait->meanwhile = contexts[wait->meanwhile];
    }
    ARRAY_EACH (arc, &costs->arcs) {
        renumber_arc_end(&arc->caller, numbers);
        renumber_arc_end(&arc->callee, numbers);
    }
    ARRAY_EACH (rise, &costs->footprints.rises)
        rise->place = contexts[rise->place];
    ARRAY_EACH (thread, &costs->footprints.threads)
        thread->own.deepest_sample = contexts[thread->own.deepest_sample];
    ARRAY_EACH (caller, &process->digest.mpi.callers) {
        ARRAY_EACH (site, &caller->sites)
            site->context = contexts[site->context];
        ARRAY_EACH (sighting, &caller->seen)
            sighting->what = contexts[sighting->what];
    }
}

void read_process_free(struct read_process *process)
{
    digest_free(&process->digest);
    process_costs_free(&process->costs);
    free(process->threads.items);
    free(process->command);
}
