#include "arch/clock.h"
#include "keeper/resident.h"

#define FIRST_POINT_WIDTH_NS (4 * NS_PER_MS)

/* Growth in one place with pauses as short as this is one rise. */
#define RISE_PAUSE_NS (20 * NS_PER_MS)

static void append_point(struct bounded_history *history, struct resident_point point)
{
    struct resident_history *stored = &history->stored;
    struct resident_point *last =
        stored->point_count ? &stored->points[stored->point_count - 1] : NULL;
    if (!last || point.ns / history->point_width_ns > last->ns / history->point_width_ns) {
        stored->points[stored->point_count++] = point;
        return;
    }
    point.ns = point.ns > last->ns ? point.ns : last->ns;
    point.least_bytes =
        point.least_bytes < last->least_bytes ? point.least_bytes : last->least_bytes;
    point.most_bytes = point.most_bytes > last->most_bytes ? point.most_bytes : last->most_bytes;
    *last = point;
}

void history_add_reading(struct bounded_history *history, uint64_t ns, uint64_t bytes,
                         uint64_t data_bytes)
{
    struct resident_history *stored = &history->stored;
    if (!history->point_width_ns)
        history->point_width_ns = FIRST_POINT_WIDTH_NS;
    while (stored->point_count == RESIDENT_POINT_LIMIT) {
        history->point_width_ns *= 2;
        stored->point_count = 0;
        for (size_t i = 0; i < RESIDENT_POINT_LIMIT; i++)
            append_point(history, stored->points[i]);
    }
    append_point(history, (struct resident_point){ns, bytes, bytes, bytes, data_bytes});
}

static bool is_same_place(const struct resident_rise *a, const struct resident_rise *b)
{
    return a->place == b->place && a->thread == b->thread && a->is_guess == b->is_guess;
}

static uint64_t pause_ns(const struct resident_rise *a, const struct resident_rise *b)
{
    return saturating_difference(a->start_ns, b->end_ns) +
           saturating_difference(b->start_ns, a->end_ns);
}

static void join(struct resident_rise *into, const struct resident_rise *rise)
{
    into->start_ns = rise->start_ns < into->start_ns ? rise->start_ns : into->start_ns;
    into->end_ns = rise->end_ns > into->end_ns ? rise->end_ns : into->end_ns;
    into->bytes += rise->bytes;
}

/* NULL if there is no other rise in that place. */
static struct resident_rise *nearest_alike(struct resident_history *stored,
                                           const struct resident_rise *rise)
{
    struct resident_rise *nearest = NULL;
    for (struct resident_rise *other = stored->rises; other < stored->rises + stored->rise_count;
         other++)
        if (other != rise && is_same_place(other, rise) &&
            (!nearest || pause_ns(other, rise) < pause_ns(nearest, rise)))
            nearest = other;
    return nearest;
}

/* The smallest rise joins the nearest in its place, unless that would blur a far larger one. */
static void make_room(struct resident_history *stored)
{
    enum { FAR_LARGER = 16 };
    struct resident_rise *smallest = stored->rises;
    for (size_t i = 1; i < stored->rise_count; i++)
        smallest = stored->rises[i].bytes < smallest->bytes ? &stored->rises[i] : smallest;
    struct resident_rise *nearest = nearest_alike(stored, smallest);
    if (nearest && nearest->bytes / FAR_LARGER < smallest->bytes)
        join(nearest, smallest);
    *smallest = stored->rises[--stored->rise_count];
}

void history_add_rise(struct bounded_history *history, struct resident_rise rise)
{
    struct resident_history *stored = &history->stored;
    if (!rise.bytes)
        return;
    struct resident_rise *nearest = nearest_alike(stored, &rise);
    if (nearest && pause_ns(nearest, &rise) <= RISE_PAUSE_NS) {
        join(nearest, &rise);
        return;
    }
    if (stored->rise_count == RESIDENT_RISE_LIMIT)
        make_room(stored);
    stored->rises[stored->rise_count++] = rise;
}
