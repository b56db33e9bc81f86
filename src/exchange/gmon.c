/* A bin has 16 bits and a count 32, but gprof adds up records that are repeated. The histogram is
 * written page by page, so that only hot pages are repeated, and cold ones are left out. */
#include "exchange/gmon.h"

#include <stdbool.h>
#include <sys/gmon_out.h>

enum { BIN_BYTES = 2, PAGE_BYTES = 4096, PAGE_BINS = PAGE_BYTES / BIN_BYTES };

static void print_header(FILE *out)
{
    const uint32_t version_and_spare[4] = {GMON_VERSION};
    fputs(GMON_MAGIC, out);
    fwrite(version_and_spare, sizeof version_and_spare, 1, out);
}

/* A millisecond, unless a bin would then overflow the int in which gprof adds it up. */
static uint32_t ticks_per_second(const struct gmon *gmon)
{
    uint64_t longest_ns = 0;
    ARRAY_EACH (time, &gmon->times)
        longest_ns = time->ns > longest_ns ? time->ns : longest_ns;
    uint32_t rate = 1000;
    while (rate > 1 && longest_ns / (1000000000 / rate) >= INT32_MAX / BIN_BYTES)
        rate /= 10;
    return rate;
}

/* Takes what one record holds out of `ticks`, and returns whether any are left. */
static bool print_histogram(FILE *out, uint64_t page, uint64_t *ticks, uint32_t rate)
{
    const struct {
        uint64_t low, high;
        uint32_t bin_count, rate;
        char unit[15], unit_letter;
    } header = {page, page + PAGE_BYTES, PAGE_BINS, rate, "seconds", 's'};
    _Static_assert(sizeof header == sizeof(struct gmon_hist_hdr), "a 64-bit gmon.out");
    uint16_t bins[PAGE_BINS];
    bool more = false;
    for (size_t i = 0; i < PAGE_BINS; i++) {
        bins[i] = ticks[i] < UINT16_MAX ? (uint16_t)ticks[i] : UINT16_MAX;
        ticks[i] -= bins[i];
        more |= ticks[i] > 0;
    }
    fputc(GMON_TAG_TIME_HIST, out);
    fwrite(&header, sizeof header, 1, out);
    fwrite(bins, sizeof bins, 1, out);
    return more;
}

/* What is rounded off at one address is carried to the next, so that a function's sum is right. */
static void print_times(FILE *out, const struct gmon *gmon)
{
    uint32_t rate = ticks_per_second(gmon);
    uint64_t tick_ns = 1000000000 / rate, carried_ns = tick_ns / 2;
    const struct gmon_time *times = gmon->times.items;
    for (size_t i = 0; i < gmon->times.count;) {
        uint64_t page = times[i].address / PAGE_BYTES * PAGE_BYTES, ticks[PAGE_BINS] = {0};
        for (; i < gmon->times.count && times[i].address - page < PAGE_BYTES; i++) {
            carried_ns += times[i].ns;
            ticks[(times[i].address - page) / BIN_BYTES] += carried_ns / tick_ns;
            carried_ns %= tick_ns;
        }
        while (print_histogram(out, page, ticks, rate))
            continue;
    }
}

static void print_arc(FILE *out, const struct gmon_arc *arc)
{
    for (uint64_t left = arc->count; left;) {
        uint32_t count = left < UINT32_MAX ? (uint32_t)left : UINT32_MAX;
        fputc(GMON_TAG_CG_ARC, out);
        fwrite(&arc->caller, sizeof arc->caller, 1, out);
        fwrite(&arc->callee, sizeof arc->callee, 1, out);
        fwrite(&count, sizeof count, 1, out);
        left -= count;
    }
}

void gmon_print(FILE *out, const struct gmon *gmon)
{
    print_header(out);
    print_times(out, gmon);
    ARRAY_EACH (arc, &gmon->arcs)
        print_arc(out, arc);
}
