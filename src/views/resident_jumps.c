/* The keeper's rises, which belong to stacks, become jumps that belong to the user's functions. */
#include "arch/clock.h"
#include "base/alloc.h"
#include "profile/user_place.h"
#include "views/resident.h"

#define JUMP_PAUSE_NS (30 * NS_PER_MS)

enum { LEAST_JUMP_BYTES = 1000000, LEAST_JUMP_PART_OF_PEAK = 100, JUMPS_OF_A_RANK = 32 };

struct jump {
    uint64_t start_ns, end_ns, bytes;
    uint64_t largest_bytes; /* of its parts; that one gives the line */
    struct user_place place;
    bool is_guess;
    bool is_repeated; /* the sum of many that were given back in between */
};

typedef ARRAY(struct jump) jumps;

static int compare_places(const struct jump *a, const struct jump *b)
{
    int order = COMPARE(a->is_guess, b->is_guess);
    order = order ? order : COMPARE(a->place.function, b->place.function);
    return order ? order : COMPARE(a->place.region, b->place.region);
}

static int by_place_and_time(const void *first, const void *second)
{
    const struct jump *a = first, *b = second;
    return compare_places(a, b) ? compare_places(a, b) : COMPARE(a->start_ns, b->start_ns);
}

static int by_falling_bytes(const void *first, const void *second)
{
    return COMPARE(((const struct jump *)second)->bytes, ((const struct jump *)first)->bytes);
}

/* From the least to the most that was resident around that time. */
static uint64_t range_bytes(const struct profile_footprint *footprint, uint64_t from_ns,
                            uint64_t to_ns)
{
    uint64_t least = 0, most = 0;
    ARRAY_EACH (point, &footprint->points) {
        if (point->ns <= from_ns)
            least = most = point->least_bytes;
        least = point->least_bytes < least ? point->least_bytes : least;
        most = point->most_bytes > most ? point->most_bytes : most;
        if (point->ns > to_ns)
            break;
    }
    return most - least;
}

static void mark_repeated(jumps *all, const struct profile_footprint *footprint)
{
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        uint64_t bytes = 0, end_ns = 0;
        for (; end < all->count && !compare_places(&all->items[first], &all->items[end]); end++) {
            bytes += all->items[end].bytes;
            end_ns = all->items[end].end_ns > end_ns ? all->items[end].end_ns : end_ns;
        }
        uint64_t range = range_bytes(footprint, all->items[first].start_ns, end_ns);
        for (size_t i = first; i < end; i++)
            all->items[i].is_repeated = range && bytes / 5 > range / 2;
    }
}

/* A sample in our own code was not what touched the program's pages. */
static struct jump place_rise(const struct profile *profile, const struct resident_rise *rise)
{
    struct jump jump = {rise->start_ns,
                        rise->end_ns,
                        rise->bytes,
                        rise->bytes,
                        user_place_of(profile, rise->place, true),
                        rise->is_guess,
                        false};
    uint32_t call = profile->contexts.items[rise->place].call;
    if (call && profile_role(profile, profile_function_of(profile, call)) == ROLE_HOOKLINE) {
        jump.is_guess = true;
        if (!jump.place.is_users)
            jump.place = (struct user_place){.function = NONE, .region = jump.place.region};
    }
    return jump;
}

static jumps place_rises(const struct profile *profile, const struct profile_footprint *footprint)
{
    jumps all = {0};
    ARRAY_EACH (rise, &footprint->rises)
        ARRAY_PUSH(&all, place_rise(profile, rise));
    ARRAY_SORT(&all, by_place_and_time);
    mark_repeated(&all, footprint);
    return all;
}

/* Joins neighbours in one place that are close in time, or small, or repeated. */
static void join_neighbours(jumps *all, uint64_t pause_ns, uint64_t small_bytes)
{
    struct jump *last = NULL;
    size_t kept = 0;
    bool last_is_small = false;
    ARRAY_EACH (jump, all) {
        bool small = jump->bytes < small_bytes || jump->is_repeated;
        if (!last || compare_places(last, jump) ||
            (saturating_difference(jump->start_ns, last->end_ns) > pause_ns &&
             !(small && last_is_small))) {
            last = &all->items[kept++];
            *last = *jump;
            last_is_small = small;
            continue;
        }
        last->bytes += jump->bytes;
        last->end_ns = jump->end_ns > last->end_ns ? jump->end_ns : last->end_ns;
        if (jump->largest_bytes > last->largest_bytes) {
            last->largest_bytes = jump->largest_bytes;
            last->place = jump->place;
        }
    }
    all->count = kept;
}

static void add_jumps(json_t *rows, const struct report *report,
                      const struct profile_process *process)
{
    uint64_t least_bytes = process->peak_resident_bytes / LEAST_JUMP_PART_OF_PEAK;
    least_bytes = least_bytes > LEAST_JUMP_BYTES ? least_bytes : LEAST_JUMP_BYTES;
    struct profile_footprint footprint = profile_footprint(report->selection.profile, process);
    jumps all = place_rises(report->profile, &footprint);
    join_neighbours(&all, JUMP_PAUSE_NS, 0);
    join_neighbours(&all, JUMP_PAUSE_NS, 5 * least_bytes);
    ARRAY_SORT(&all, by_falling_bytes);
    for (size_t i = 0; i < all.count && i < JUMPS_OF_A_RANK; i++) {
        const struct jump *jump = &all.items[i];
        if (jump->bytes < least_bytes ||
            (report->functions && (jump->place.function == NONE ||
                                   !report_wants_function(report, jump->place.function))))
            continue;
        json_t *row = table_add_row(rows);
        row_set_rank(row, process);
        row_set_seconds(row, "start_s", jump->start_ns);
        row_set_seconds(row, "end_s", jump->end_ns);
        row_set_count(row, "bytes", jump->bytes);
        user_place_describe(row, report->profile, jump->place);
        json_object_set_new(row, "caught", json_boolean(!jump->is_guess));
        json_object_set_new(row, "repeated", json_boolean(jump->is_repeated));
    }
    free(all.items);
    profile_footprint_free(&footprint);
}

json_t *resident_jumps(const struct report *report)
{
    json_t *rows = json_array();
    ARRAY_EACH (process, &report->selection.processes)
        add_jumps(rows, report, *process);
    rows_sort(rows, "bytes");
    return rows;
}

const char *resident_main_toucher(const struct profile *profile,
                                  const struct profile_footprint *footprint, uint64_t from_ns,
                                  uint64_t to_ns)
{
    jumps all = place_rises(profile, footprint);
    ARRAY_EACH (jump, &all)
        if (jump->is_guess || jump->is_repeated || jump->end_ns < from_ns ||
            jump->start_ns > to_ns || jump->place.function == NONE)
            jump->bytes = 0;
    join_neighbours(&all, UINT64_MAX, 0);
    ARRAY_SORT(&all, by_falling_bytes);
    const char *name = all.count && all.items[0].bytes
                           ? profile->functions.items[all.items[0].place.function].name
                           : NULL;
    free(all.items);
    return name;
}
