/* The suspects are those that the rest wait for. Where groups wait for each other, they are the
 * smallest, or all on a tie. */
#include "base/alloc.h"
#include "hangs/case.h"

/* The ranks of one knot that are in one collective call, or else a single rank. */
struct side {
    uint32_t knot;
    size_t size;
    bool has_skipped;
};

static bool is_at_end(const struct hang_case *hang, const struct party *party, bool any_outlook)
{
    const struct wait_node *node = node_of(hang, party);
    return node->is_reached && node->is_end && party->posture.kind != POSTURE_IDLE &&
           (any_outlook || node->outlook == hang->verdict);
}

/* It stands on the line where others are, but has made fewer collective calls on the way. */
static bool has_skipped(const struct hang_case *hang, const struct party *party)
{
    ARRAY_EACH (other, &hang->job->parties)
        if (other->place == party->place && other->collective.group == party->collective.group &&
            other->collective.number > party->collective.number)
            return true;
    return false;
}

static bool is_smaller(const struct side *side, const struct side *other)
{
    return side->size != other->size ? side->size < other->size
                                     : side->has_skipped > other->has_skipped;
}

static uint32_t side_of(struct pair_numbering *keys, const struct hang_case *hang,
                        const struct party *party)
{
    uint32_t meeting = case_of(hang, party)->meeting;
    return pair_number(keys, node_of(hang, party)->knot,
                       meeting != NO_MEETING ? meeting : ~(uint64_t)party->rank);
}

static void keep_smallest_sides(const struct hang_case *hang)
{
    struct pair_numbering keys = {0};
    ARRAY(struct side) sides = {0};
    ARRAY_EACH (party, &hang->job->parties) {
        if (!case_of(hang, party)->is_suspect)
            continue;
        bool meets = case_of(hang, party)->meeting != NO_MEETING;
        uint32_t side = side_of(&keys, hang, party);
        if (side >= sides.count)
            ARRAY_PUSH(&sides, (struct side){node_of(hang, party)->knot, 1,
                                             meets && has_skipped(hang, party)});
        else
            sides.items[side].size += meets;
    }
    struct side *smallest = alloc_zeroed(hang->graph.count + 1, sizeof *smallest); /* by knot */
    ARRAY_EACH (side, &sides)
        if (!smallest[side->knot].size || is_smaller(side, &smallest[side->knot]))
            smallest[side->knot] = *side;
    ARRAY_EACH (party, &hang->job->parties)
        if (case_of(hang, party)->is_suspect && sides.items)
            case_of(hang, party)->is_suspect = !is_smaller(
                &smallest[node_of(hang, party)->knot], &sides.items[side_of(&keys, hang, party)]);
    free(smallest);
    free(sides.items);
    pair_numbering_free(&keys);
}

void suspects_mark(struct hang_case *hang)
{
    bool found = false;
    for (int any_outlook = 0; any_outlook < 2 && !found; any_outlook++)
        ARRAY_EACH (party, &hang->job->parties)
            found |= case_of(hang, party)->is_suspect = is_at_end(hang, party, any_outlook);
    keep_smallest_sides(hang);
}
