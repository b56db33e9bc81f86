#include "live/rank_table.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "live/job_stacks.h"

const char *const rank_order_names[RANK_ORDER_COUNT] = {"rank", "state", "cpu", "mpi", "memory"};

/* The first five are in the order of enum rank_order. */
enum field { RANK, STATE, CPU, MPI, MEMORY, NODE, AGE, FOR, REGION, WHERE, FIELD_COUNT };

enum { GAP = 2, LEAST_WHERE_WIDTH = 22 };

static const struct {
    const char *heading;
    int least, most; /* figures keep their width, so that the screen stays calm */
    bool is_figure;
} fields[FIELD_COUNT] = {
    [RANK] = {"RANK", 4, 10, true},      [NODE] = {"NODE", 4, 16, false},
    [AGE] = {"AGE", 4, 12, true},        [STATE] = {"STATE", 13, 24, false},
    [FOR] = {"FOR", 4, 12, true},        [CPU] = {"CPU", 4, 7, true},
    [MPI] = {"MPI", 4, 4, true},         [MEMORY] = {"MEMORY", 6, 8, true},
    [REGION] = {"REGION", 6, 20, false}, [WHERE] = {"WHERE", 5, 0, false},
};

static const enum field left_to_right[] = {RANK, NODE, AGE,    STATE,  FOR,
                                           CPU,  MPI,  MEMORY, REGION, WHERE};
static const enum field first_to_go[] = {NODE, FOR, MPI, REGION, MEMORY};

static const char *node_of(const struct rank_activity *rank)
{
    return snapshot_place(rank->member)->file->header.node;
}

static char *text_of(const struct rank_activity *rank, enum field field)
{
    bool runs = rank->info.state == PROCESS_RUNNING;
    switch (field) {
    case RANK:
        return alloc_format("%d", rank->rank);
    case NODE:
        return alloc_text(node_of(rank));
    case AGE:
        return alloc_text(rank->age_ns ? figure_duration(rank->age_ns).text : "");
    case STATE:
        return alloc_text(rank->state.label);
    case FOR:
        return alloc_text(
            rank->state.call_ns >= NS_PER_S ? figure_duration(rank->state.call_ns).text : "");
    case CPU:
        return runs ? alloc_format("%.0f%%", 100 * activity_cpu(rank)) : alloc_text("");
    case MPI:
        return runs && rank->latest.mpi_ns ? alloc_format("%.0f%%", 100 * activity_mpi_share(rank))
                                           : alloc_text("");
    case MEMORY:
        return alloc_text(runs ? figure_bytes(rank->info.resident_bytes).text : "");
    case REGION:
        return alloc_text(rank->state.region);
    default:
        return alloc_text(rank->state.where);
    }
}

static enum ink ink_of(const struct rank_activity *rank, enum field field)
{
    static const enum ink states[] = {[STATE_WORKING] = INK_GOOD,
                                      [STATE_WAITING] = INK_WAITING,
                                      [STATE_ENDED] = INK_FAINT,
                                      [STATE_FAILED] = INK_ALARM};
    return field == STATE || field == FOR  ? states[rank->state.kind]
           : field == NODE || field == AGE ? INK_FAINT
           : field == REGION               ? INK_ACCENT
                                           : INK_PLAIN;
}

/* 0 for a column with nothing to tell. */
static int width_of(const struct activity *activity, enum field field)
{
    int widest = 0;
    bool nodes_differ = false;
    ARRAY_EACH (rank, &activity->ranks) {
        char *raw = text_of(rank, field), *text = text_printable(raw);
        widest = text_width(text) > widest ? text_width(text) : widest;
        nodes_differ |= rank->age_ns || strcmp(node_of(rank), node_of(activity->ranks.items)) != 0;
        free(text);
        free(raw);
    }
    if (!widest || (field == NODE && !nodes_differ))
        return 0;
    return widest < fields[field].least  ? fields[field].least
           : widest > fields[field].most ? fields[field].most
                                         : widest;
}

static void choose_widths(int *widths, const struct activity *activity, int room)
{
    for (enum field field = 0; field < WHERE; field++) {
        widths[field] = width_of(activity, field);
        room -= widths[field] ? widths[field] + GAP : 0;
    }
    for (size_t i = 0; i < COUNT_OF(first_to_go) && room < LEAST_WHERE_WIDTH; i++) {
        room += widths[first_to_go[i]] ? widths[first_to_go[i]] + GAP : 0;
        widths[first_to_go[i]] = 0;
    }
    widths[WHERE] = room > 0 ? room : 0;
}

/* Only where it fits whole. */
static void add_partner(struct canvas *canvas, int line, int column,
                        const struct rank_activity *rank)
{
    char *where = text_printable(rank->state.where);
    column += text_width(where);
    if (column + text_width(rank->state.partner) <= canvas->width)
        canvas_put(canvas, line, column, canvas->width, INK_FAINT, "%s", rank->state.partner);
    free(where);
}

void rank_table_draw(struct canvas *canvas, int line, const struct activity *activity,
                     const struct rank_row *rows, size_t count, enum rank_order order)
{
    int widths[FIELD_COUNT], column = 0;
    choose_widths(widths, activity, canvas->width);
    for (size_t i = 0; i < COUNT_OF(left_to_right); i++) {
        enum field field = left_to_right[i];
        int width = fields[field].is_figure ? -widths[field] : widths[field];
        if (!width)
            continue;
        canvas_put(canvas, line, column, width, (int)field == (int)order ? INK_ACCENT : INK_STRONG,
                   "%s", fields[field].heading);
        for (size_t row = 0; row < count; row++) {
            char *text = text_of(rows[row].rank, field);
            canvas_put(canvas, line + 1 + (int)row, column, width,
                       activity->has_ended ? INK_FAINT : ink_of(rows[row].rank, field), "%s", text);
            if (field == WHERE)
                add_partner(canvas, line + 1 + (int)row, column, rows[row].rank);
            free(text);
        }
        column += widths[field] + GAP;
    }
}

static amounts count_states(const struct activity *activity, struct text_numbering *labels)
{
    amounts counts = {0};
    ARRAY_EACH (rank, &activity->ranks)
        amounts_add(&counts, text_number(labels, rank->state.label), 1);
    return counts;
}

amounts rank_table_census(const struct activity *activity, struct text_numbering *labels)
{
    amounts counts = count_states(activity, labels);
    amounts_rank(&counts);
    return counts;
}

static int by_key(const void *first, const void *second)
{
    const struct rank_row *a = first, *b = second;
    return a->key == b->key ? COMPARE(a->rank->rank, b->rank->rank) : COMPARE(a->key, b->key);
}

rank_rows rank_table_sort(const struct activity *activity, enum rank_order order, bool reversed)
{
    struct text_numbering labels = {0};
    amounts counts = count_states(activity, &labels);
    rank_rows rows = {0};
    for (size_t i = 0; counts.items && i < activity->ranks.count; i++) {
        const struct rank_activity *rank = &activity->ranks.items[i];
        uint32_t label = text_number(&labels, rank->state.label);
        const double keys[RANK_ORDER_COUNT] = {
            [BY_RANK] = rank->rank,
            [BY_STATE] = counts.items[label].value * (double)counts.count + label,
            [BY_CPU] = -activity_cpu(rank),
            [BY_MPI] = -activity_mpi_share(rank),
            [BY_MEMORY] =
                rank->info.state == PROCESS_RUNNING ? -(double)rank->info.resident_bytes : 0};
        ARRAY_PUSH(&rows, (struct rank_row){rank, reversed ? -keys[order] : keys[order]});
    }
    ARRAY_SORT(&rows, by_key);
    free(counts.items);
    text_numbering_free(&labels);
    return rows;
}
