#include "live/dashboard.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "live/job_stacks.h"
#include "live/panels.h"

enum { PANEL_HEIGHT = 9, TALLEST_PANEL = 21, LOWEST_PANEL = 3, STATES_NAMED = 4 };

static long clamp(long value, long lowest, long highest)
{
    return value > highest && highest >= lowest ? highest
           : value < lowest || highest < lowest ? lowest
                                                : value;
}

struct job_sums {
    uint64_t elapsed_ns, oldest_ns, resident_bytes;
    size_t thread_count, node_count;
    double cpu;
    bool any_unreadable;
};

static struct job_sums sum_job(const struct activity *activity)
{
    struct job_sums sums = {.thread_count = 1};
    struct text_numbering nodes = {0};
    ARRAY_EACH (rank, &activity->ranks) {
        text_number(&nodes, snapshot_place(rank->member)->file->header.node);
        sums.elapsed_ns = rank->latest.ns > sums.elapsed_ns ? rank->latest.ns : sums.elapsed_ns;
        sums.oldest_ns = rank->age_ns > sums.oldest_ns ? rank->age_ns : sums.oldest_ns;
        if (rank->state.thread_count > sums.thread_count)
            sums.thread_count = rank->state.thread_count;
        sums.resident_bytes += rank->info.state == PROCESS_RUNNING ? rank->info.resident_bytes : 0;
        sums.cpu += activity_cpu(rank);
        sums.any_unreadable |= rank->info.flags & PROCESS_OUTSIDE_REFUSED;
    }
    sums.node_count = nodes.texts.count;
    text_numbering_free(&nodes);
    return sums;
}

/* Parts that do not fit are left out whole. Takes the text. */
static void continue_line(struct canvas *canvas, int line, int *column, enum ink ink, char *part)
{
    char *text = text_printable(part);
    if (!*column || *column + text_width(text) <= canvas->width)
        canvas_put(canvas, line, *column, canvas->width, ink, "%s", text);
    *column += text_width(text);
    free(text);
    free(part);
}

static void draw_title(struct canvas *canvas, const struct activity *activity,
                       const struct job_sums *sums)
{
    size_t ranks = activity->ranks.count;
    int column = 0;
    continue_line(canvas, 0, &column, INK_STRONG,
                  alloc_format("%s: %s into the run", activity->ranks.items[0].info.program,
                               figure_duration(sums->elapsed_ns).text));
    continue_line(canvas, 0, &column, INK_STRONG,
                  alloc_format(", %zu rank%s x %zu thread%s", ranks, plural(ranks),
                               sums->thread_count, plural(sums->thread_count)));
    if (sums->node_count > 1)
        continue_line(canvas, 0, &column, INK_STRONG,
                      alloc_format(" on %zu nodes", sums->node_count));
    continue_line(
        canvas, 0, &column, INK_PLAIN,
        alloc_format(", %.1f cores busy, %s", sums->cpu, figure_bytes(sums->resident_bytes).text));
    continue_line(canvas, 0, &column, INK_FAINT, alloc_format("  %s", activity->running->folder));
}

static bool names_a_call(const char *label)
{
    return strcspn(label, "_") < strcspn(label, " ") || strstr(label, "OpenMP");
}

static void draw_census(struct canvas *canvas, int line, const struct activity *activity)
{
    struct text_numbering labels = {0};
    amounts census = rank_table_census(activity, &labels);
    int column = 0;
    double others = 0;
    for (size_t i = 0; i < census.count; i++) {
        const char *label = labels.texts.items[census.items[i].name];
        if (i < STATES_NAMED)
            continue_line(canvas, line, &column, INK_PLAIN,
                          alloc_format("%s%.0f %s%s", i ? ", " : "", census.items[i].value,
                                       names_a_call(label) ? "in " : "", label));
        else
            others += census.items[i].value;
    }
    if (others > 0)
        continue_line(canvas, line, &column, INK_PLAIN, alloc_format(", %.0f elsewhere", others));
    long missing = activity->snapshot.cast.expected_ranks - (long)activity->ranks.count;
    if (missing > 0)
        continue_line(canvas, line, &column, INK_ALARM,
                      alloc_format(", %ld with no data", missing));
    free(census.items);
    text_numbering_free(&labels);
}

/* Returns the lines that it took. */
static int draw_heading(struct canvas *canvas, const struct activity *activity)
{
    struct job_sums sums = sum_job(activity);
    int line = 1, width = canvas->width;
    draw_title(canvas, activity, &sums);
    if (activity->has_ended) {
        canvas_put(canvas, line++, 0, width, INK_ALARM,
                   "The job has ended; this is its last picture. hookline report shows how.");
        return line;
    }
    draw_census(canvas, line++, activity);
    if (activity->silent_count)
        canvas_put(canvas, line++, 0, width, INK_ALARM, "%zu node%s did not answer.",
                   activity->silent_count, plural(activity->silent_count));
    if (sums.oldest_ns)
        canvas_put(canvas, line++, 0, width, INK_WAITING,
                   "Ranks with an AGE are shown from checkpoints, up to %s old.",
                   figure_duration(sums.oldest_ns).text);
    size_t paused = 0;
    ARRAY_EACH (rank, &activity->ranks)
        paused += pause_is_on(&rank->info);
    if (paused)
        canvas_put(
            canvas, line++, 0, width, INK_WAITING,
            "Measuring is paused on %zu rank%s, whose functions and MPI calls are not counted.",
            paused, plural(paused));
    if (sums.any_unreadable)
        canvas_put(canvas, line++, 0, width, INK_WAITING,
                   "Blocked threads may not be read: see kernel.yama.ptrace_scope.");
    return line;
}

/* Each hint is a key, a blank and what the key does. */
static void draw_keys(struct canvas *canvas, int line, const char *const *hints, char *position)
{
    int column = 0, room = canvas->width - (*position ? text_width(position) + 1 : 0);
    for (; *hints && column + (int)strlen(*hints) <= room; hints++) {
        int key_width = (int)strcspn(*hints, " ");
        canvas_put(canvas, line, column, key_width, INK_ACCENT, "%.*s", key_width, *hints);
        canvas_put(canvas, line, column + key_width, room, INK_FAINT, "%s", *hints + key_width);
        column += (int)strlen(*hints) + 2;
    }
    if (room >= 0)
        canvas_put(canvas, line, room, room - canvas->width, INK_FAINT, "%s", position);
    free(position);
}

static char *describe_position(long first, long shown, size_t all)
{
    return shown < (long)all ? alloc_format("%ld-%ld of %zu", first + 1, first + shown, all)
                             : alloc_text("");
}

static long follow_choice(struct dashboard *dashboard, const rank_rows *rows, long shown)
{
    long chosen = 0, last = (long)rows->count - 1;
    for (long i = 0; i <= last; i++)
        chosen = rows->items[i].rank->rank == dashboard->chosen_rank ? i : chosen;
    if (dashboard->move || dashboard->chosen_rank != NO_RANK || dashboard->is_open) {
        chosen = clamp(chosen + dashboard->move, 0, last);
        dashboard->chosen_rank = rows->items[chosen].rank->rank;
    }
    dashboard->move = 0;
    dashboard->first_row =
        clamp(clamp(dashboard->first_row, chosen - shown + 1, chosen), 0, last + 1 - shown);
    return chosen;
}

static void draw_job(struct dashboard *dashboard, struct canvas *canvas, int line, int height,
                     const struct activity *activity, const rank_rows *rows)
{
    long count = (long)rows->count, room = height ? height - line - 2 : count + PANEL_HEIGHT + 3;
    long panel = clamp(room - count - 2, clamp(room / 2 - 1, 0, PANEL_HEIGHT), TALLEST_PANEL);
    panel = panel < LOWEST_PANEL ? 0 : panel;
    long shown = clamp(room - (panel ? panel + 1 : 0), 1, count);
    long chosen = follow_choice(dashboard, rows, shown);
    rank_table_draw(canvas, line, activity, rows->items + dashboard->first_row, (size_t)shown,
                    dashboard->order);
    if (panel)
        panels_draw(canvas, line + (int)shown + 2, (int)panel, activity, activity->ranks.items,
                    activity->ranks.count);
    if (!height)
        return;
    canvas->marked_line = line + 1 + (int)(chosen - dashboard->first_row);
    bool has_checkpoints = sum_job(activity).oldest_ns;
    const char *const hints[] = {
        "q quit", "Enter open", "r rank",   "s state",
        "c cpu",  "i mpi",      "m memory", has_checkpoints ? "a ask all nodes" : NULL,
        NULL};
    if (height > line + 2)
        draw_keys(canvas, height - 1, hints,
                  describe_position(dashboard->first_row, shown, rows->count));
}

/* The caller frees the text. */
static char *describe_threads(struct activity *activity, const struct rank_activity *rank)
{
    char *text;
    size_t length;
    struct page page = {.out = alloc_checked(open_memstream(&text, &length))};
    struct image image;
    struct stack_tree tree = {0};
    if (rank->info.state == PROCESS_RUNNING &&
        snapshot_load(rank->member, &activity->names.reader.shelf, &image)) {
        job_stacks_add(&tree, NULL, &activity->names.reader, &image, rank->rank);
        image_free(&image);
    }
    stack_tree_print(&page, &tree);
    stack_tree_free(&tree);
    fclose(page.out);
    return text;
}

static void draw_rank(struct dashboard *dashboard, struct canvas *canvas, int line, int height,
                      struct activity *activity, const struct rank_activity *rank)
{
    canvas_put(canvas, line++, 0, canvas->width, INK_ACCENT, "Rank %d, process %d on %s",
               rank->rank, rank->info.pid, snapshot_place(rank->member)->file->header.node);
    rank_table_draw(canvas, line, activity, &(struct rank_row){rank, 0}, 1, RANK_ORDER_COUNT);
    line += 3;
    char *text = describe_threads(activity, rank), *rest = text + strspn(text, "\n");
    ARRAY(char *) lines = {0};
    while (*rest)
        ARRAY_PUSH(&lines, strsep(&rest, "\n"));
    long count = (long)lines.count, room = height - line - 1;
    long panel =
        clamp(room - count - 1, room >= 2L * PANEL_HEIGHT ? PANEL_HEIGHT - 2 : 0, TALLEST_PANEL);
    panel = panel < LOWEST_PANEL ? 0 : panel;
    long shown = clamp(room - (panel ? panel + 1 : 0), 0, count);
    dashboard->first_line = clamp(dashboard->first_line + dashboard->move, 0, count - shown);
    dashboard->move = 0;
    for (int i = 0; lines.items && i < shown; i++)
        canvas_put(canvas, line + i, 0, canvas->width, INK_PLAIN, "%s",
                   lines.items[dashboard->first_line + i]);
    if (panel)
        panels_draw(canvas, line + (int)shown + 1, (int)panel, activity, rank, 1);
    if (height >= line)
        draw_keys(canvas, height - 1, (const char *const[]){"q quit", "Esc back", NULL},
                  describe_position(dashboard->first_line, shown, lines.count));
    free(lines.items);
    free(text);
}

void dashboard_draw(struct dashboard *dashboard, struct canvas *canvas, int height,
                    struct activity *activity)
{
    if (!activity->ranks.count) {
        canvas_put(canvas, 0, 0, canvas->width, INK_STRONG, "%s %s", activity->running->folder,
                   activity->has_ended ? "has ended." : "has no recorded process now.");
        return;
    }
    const int roomy_height = 12;
    int line = draw_heading(canvas, activity) + (!height || height >= roomy_height);
    rank_rows rows = rank_table_sort(activity, dashboard->order, dashboard->reversed);
    if (dashboard->is_open) {
        long scroll = dashboard->move;
        dashboard->move = 0;
        long chosen = follow_choice(dashboard, &rows, 1);
        dashboard->move = scroll;
        draw_rank(dashboard, canvas, line, height, activity, rows.items[chosen].rank);
    } else {
        draw_job(dashboard, canvas, line, height, activity, &rows);
    }
    free(rows.items);
}
