#include "runtime/heap/sampling.h"

#include "arch/clock.h"
#include "format/hash.h"
#include "runtime/core/process.h"

enum {
    FINEST_BYTES = 256,
    FIRST_BYTES_IN_DEBT = 2048,
    COARSEST_BYTES = 1 << 20,
    HASTY_SAMPLES = 32, /* between two doublings of an interval */
    PATIENT_SAMPLES = 512,
};

/* Costs are reckoned and not timed, so that a busy machine does not change the samples. */
enum {
    SAMPLE_NS = 100,
    FRAME_NS = 30,
    MOST_CREDIT_NS = 6000000,
    DEEP_DEBT_NS = -6000000,
    MOST_DEBT_NS = -12000000,
    TIME_A_CREDIT = 1000,
};

static uint32_t draw_below(struct heap_sampling *sampling, uint64_t limit)
{
    sampling->random += 0x9e3779b97f4a7c15ULL;
    uint64_t mixed = hash_word(hash_word(0, sampling->random ^ sampling->random >> 29), 1);
    return (uint32_t)((mixed >> 32) * limit >> 32);
}

void heap_sampling_open(struct heap_sampling *sampling, uint32_t slot)
{
    sampling->credited_ns = clock_ns(CLOCK_MONOTONIC);
    sampling->random = hash_word(sampling->credited_ns, slot);
    sampling->credit_ns = MOST_CREDIT_NS;
}

void heap_sampling_pay(struct heap_sampling *sampling, uint32_t depth)
{
    if (sampling->credit_ns > MOST_DEBT_NS)
        sampling->credit_ns -= SAMPLE_NS + (int64_t)depth * FRAME_NS;
}

static void earn_credit(struct heap_sampling *sampling)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    sampling->credit_ns += (int64_t)((now_ns - sampling->credited_ns) / TIME_A_CREDIT);
    sampling->credited_ns = now_ns;
    if (sampling->credit_ns > MOST_CREDIT_NS)
        sampling->credit_ns = MOST_CREDIT_NS;
}

static uint32_t next_interval(struct heap_sampling *sampling, struct heap_kind *kind,
                              uint32_t bytes, enum heap_pressure pressure)
{
    if (++kind->samples % HASTY_SAMPLES)
        return bytes;
    earn_credit(sampling);
    bool hasty = pressure == HEAP_CROWDED || sampling->credit_ns < DEEP_DEBT_NS;
    bool strained = pressure == HEAP_FILLING || sampling->credit_ns < 0;
    if (hasty || (strained && kind->samples >= PATIENT_SAMPLES)) {
        kind->samples = 0;
        return bytes < COARSEST_BYTES ? 2 * bytes : bytes;
    }
    bool rich = !strained && sampling->credit_ns > MOST_CREDIT_NS / 2;
    return rich && bytes > FINEST_BYTES ? bytes / 2 : bytes;
}

/* Returns how many bytes lie between the last drawn byte and the new one, with the latter. */
static uint32_t draw(struct heap_sampling *sampling, struct heap_kind *kind, uint32_t interval)
{
    uint32_t place = draw_below(sampling, interval), distance = kind->rest_bytes + place + 1;
    kind->rest_bytes = interval - place - 1;
    return distance;
}

static void begin_interval(struct heap_sampling *sampling, uint32_t number, uint32_t interval)
{
    struct heap_kind *kind = &sampling->kinds[number];
    kind->rest_bytes = 0;
    sampling->gauges[number] = (struct heap_gauge){draw(sampling, kind, interval), interval};
}

struct heap_amount heap_sampling_weigh(struct heap_sampling *sampling, uint32_t number,
                                       uint64_t bytes, enum heap_pressure pressure)
{
    struct heap_gauge *gauge = &sampling->gauges[number];
    struct heap_kind *kind = &sampling->kinds[number];
    if (!gauge->interval_bytes)
        begin_interval(sampling, number,
                       sampling->credit_ns < 0 ? FIRST_BYTES_IN_DEBT : FINEST_BYTES);
    if (bytes >= gauge->interval_bytes) {
        uint32_t interval = next_interval(sampling, kind, gauge->interval_bytes, pressure);
        if (interval != gauge->interval_bytes)
            begin_interval(sampling, number, interval);
        return (struct heap_amount){bytes, 1};
    }
    uint64_t weight = 0;
    while (bytes >= gauge->left_bytes) {
        weight += gauge->interval_bytes;
        gauge->interval_bytes = next_interval(sampling, kind, gauge->interval_bytes, pressure);
        gauge->left_bytes += draw(sampling, kind, gauge->interval_bytes);
    }
    gauge->left_bytes -= (uint32_t)bytes;
    if (!weight || !bytes)
        return (struct heap_amount){0};
    return (struct heap_amount){weight, (weight + draw_below(sampling, bytes)) / bytes};
}
