/* Tells a set-up, whose routines grow one after another, from a loop that keeps growing. */
#include "base/alloc.h"
#include "views/resident.h"

enum { LASTING_PERCENT = 70, MINOR_PART = 4 };

struct placed_rise {
    uint64_t start_ns, end_ns, bytes;
    ARRAY(uint32_t) callers; /* the user's functions, innermost first */
};

typedef ARRAY(struct placed_rise) placed_rises;

static placed_rises place_rises(const struct profile *profile,
                                const struct profile_footprint *footprint, uint64_t from_ns,
                                uint64_t to_ns)
{
    placed_rises all = {0};
    ARRAY_EACH (rise, &footprint->rises) {
        if (!rise->place || rise->end_ns <= from_ns || rise->start_ns > to_ns)
            continue;
        struct placed_rise placed = {rise->start_ns, rise->end_ns, rise->bytes, {0}};
        if (rise->start_ns < from_ns) {
            placed.start_ns = from_ns;
            placed.bytes = (uint64_t)((double)rise->bytes * (double)(rise->end_ns - from_ns) /
                                      (double)(rise->end_ns - rise->start_ns));
        }
        for (uint32_t call = profile->contexts.items[rise->place].call; call;
             call = profile->calls.items[call].parent)
            if (profile_role(profile, profile_function_of(profile, call)) == ROLE_USER)
                ARRAY_PUSH(&placed.callers, profile->calls.items[call].function);
        ARRAY_PUSH(&all, placed);
    }
    return all;
}

/* NONE once all callers have been taken off. */
static uint32_t outermost(const struct placed_rise *rise)
{
    return rise->callers.count ? rise->callers.items[rise->callers.count - 1] : NONE;
}

static struct placed_rise sum_beneath(const placed_rises *all, uint32_t function)
{
    struct placed_rise sum = {.start_ns = UINT64_MAX};
    ARRAY_EACH (rise, all) {
        if (!rise->bytes || outermost(rise) != function)
            continue;
        sum.start_ns = rise->start_ns < sum.start_ns ? rise->start_ns : sum.start_ns;
        sum.end_ns = rise->end_ns > sum.end_ns ? rise->end_ns : sum.end_ns;
        sum.bytes += rise->bytes;
    }
    return sum;
}

/* The outermost functions of the rises, of which some grow through most of the time. */
struct level {
    uint64_t bytes, lasting_bytes;
    uint32_t dominant; /* the one that has nearly all the bytes, or NONE */
};

static struct level survey(const placed_rises *all, uint64_t length_ns)
{
    struct level level = {.dominant = NONE};
    ARRAY_EACH (rise, all)
        level.bytes += rise->bytes;
    ARRAY_EACH (rise, all) {
        struct placed_rise sum = sum_beneath(all, outermost(rise));
        if (saturating_difference(sum.end_ns, sum.start_ns) < length_ns / 100 * LASTING_PERCENT)
            continue;
        level.lasting_bytes += rise->bytes;
        if (sum.bytes > level.bytes - level.bytes / MINOR_PART)
            level.dominant = outermost(rise);
    }
    return level;
}

static void descend_into(placed_rises *all, uint32_t function)
{
    ARRAY_EACH (rise, all) {
        if (outermost(rise) == function)
            rise->callers.count--;
        else
            rise->bytes = 0;
    }
}

bool growth_is_in_stages(const struct profile *profile, const struct profile_footprint *footprint,
                         uint64_t from_ns, uint64_t to_ns)
{
    placed_rises all = place_rises(profile, footprint, from_ns, to_ns);
    struct level level = survey(&all, to_ns - from_ns);
    bool has_common_caller = level.dominant != NONE; /* without one, samples tell too little */
    while (level.dominant != NONE) {
        descend_into(&all, level.dominant);
        level = survey(&all, to_ns - from_ns);
    }
    ARRAY_EACH (rise, &all)
        free(rise->callers.items);
    free(all.items);
    return has_common_caller && level.lasting_bytes < level.bytes / MINOR_PART;
}
