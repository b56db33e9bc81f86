#include "link/counter_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"
#include "arch/system_calls.h"

/* Primes, which no loop's rhythm is likely to match. */
enum { SAMPLES_PER_S = 997, CLOCK_PERIOD_NS = 1999993, FAULT_PERIOD = 31 };

#define HARDWARE(event)                                                                            \
    {                                                                                              \
        PERF_TYPE_HARDWARE, COUNT_USER, PERF_COUNT_HW_##event, 0, 0                                \
    }
#define SOFTWARE(event, modes, period)                                                             \
    {                                                                                              \
        PERF_TYPE_SOFTWARE, modes, PERF_COUNT_SW_##event, 0, period                                \
    }
#define CACHE_READS(cache, result)                                                                 \
    {                                                                                              \
        PERF_TYPE_HW_CACHE, COUNT_USER,                                                            \
            PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16, 0, 0          \
    }

const struct generic_counter generic_counters[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", CACHE_READS(L1D, ACCESS)},
    {"L1-dcache-load-misses", CACHE_READS(L1D, MISS)},
    {"LLC-loads", CACHE_READS(LL, ACCESS)},
    {"LLC-load-misses", CACHE_READS(LL, MISS)},
    {"dTLB-load-misses", CACHE_READS(DTLB, MISS)},
    {"task-clock", SOFTWARE(TASK_CLOCK, COUNT_USER | COUNT_KERNEL, CLOCK_PERIOD_NS)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK, COUNT_USER | COUNT_KERNEL, CLOCK_PERIOD_NS)},
    {"page-faults", SOFTWARE(PAGE_FAULTS, COUNT_USER | COUNT_KERNEL, FAULT_PERIOD)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN, COUNT_USER | COUNT_KERNEL, FAULT_PERIOD)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ, COUNT_USER | COUNT_KERNEL, 1)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES, COUNT_KERNEL, 1)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS, COUNT_KERNEL, 1)},
    {0},
};

static const struct {
    const char *name, *members[2];
} aliases[] = {
    {"ipc", {"cycles", "instructions"}}, {"cache", {"cache-references", "cache-misses"}},
    {"cpu-cycles", {"cycles"}},          {"branch-instructions", {"branches"}},
    {"faults", {"page-faults"}},         {"cs", {"context-switches"}},
    {"migrations", {"cpu-migrations"}},
};

static bool is_name(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(word, name, length) == 0;
}

static void set_name(struct counter *counter, const char *word, size_t length)
{
    length = length < sizeof counter->name ? length : sizeof counter->name - 1;
    memcpy(counter->name, word, length);
    counter->name[length] = '\0';
}

static bool read_encoding(struct counter *counter, const char *text, const char *end)
{
    uint64_t fields[5];
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        char *next;
        if (*text != '@')
            return false;
        fields[i] = strtoull(text + 1, &next, 16);
        text = next;
    }
    counter->event =
        (struct counter_event){(uint32_t)fields[0], (uint32_t)fields[4], fields[1], fields[2], 0};
    counter->weight = (uint32_t)fields[3];
    for (const struct generic_counter *generic = generic_counters; generic->name; generic++)
        if (fields[0] == PERF_TYPE_SOFTWARE && generic->event.type == PERF_TYPE_SOFTWARE &&
            generic->event.config == fields[1])
            counter->event = generic->event;
    return text == end;
}

static struct counter read_counter(const char *word, size_t length)
{
    struct counter counter = {.weight = 1};
    size_t name_length = strcspn(word, "@" COUNTER_SEPARATORS);
    set_name(&counter, word, name_length);
    if (name_length < length) {
        counter.known = read_encoding(&counter, word + name_length, word + length);
    } else if (*word == 'r' && length > 1 &&
               strspn(word + 1, "0123456789abcdefABCDEF") == length - 1) {
        counter.event =
            (struct counter_event){PERF_TYPE_RAW, COUNT_USER, strtoull(word + 1, NULL, 16), 0, 0};
        counter.known = true;
    }
    for (const struct generic_counter *generic = generic_counters; generic->name; generic++) {
        if (!is_name(word, length, generic->name))
            continue;
        set_name(&counter, generic->name, length);
        counter.event = generic->event;
        counter.known = true;
    }
    return counter;
}

static void add_counter(struct counter_list *list, const char *word, size_t length)
{
    struct counter counter = read_counter(word, length);
    for (const struct counter *old = list->items; old < list->items + list->count; old++)
        if (strcmp(old->name, counter.name) == 0 && old->event.config == counter.event.config)
            return;
    if (list->count < COUNTER_LIMIT)
        list->items[list->count++] = counter;
    else
        list->too_long = true;
}

static void add_word(struct counter_list *list, const char *word, size_t length)
{
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        if (!is_name(word, length, aliases[i].name))
            continue;
        for (size_t member = 0; member < 2 && aliases[i].members[member]; member++)
            add_counter(list, aliases[i].members[member], strlen(aliases[i].members[member]));
        return;
    }
    add_counter(list, word, length);
}

void counter_list_add(struct counter_list *list, const char *text)
{
    while (*(text += strspn(text, COUNTER_SEPARATORS))) {
        size_t length = strcspn(text, COUNTER_SEPARATORS);
        add_word(list, text, length);
        text += length;
    }
}

long counter_open(const struct counter_event *event, int tid)
{
    struct perf_event_attr attributes = {
        .type = event->type,
        .size = PERF_ATTR_SIZE_VER3,
        .config = event->config,
        .config1 = event->config1,
        .sample_period = event->period ? event->period : SAMPLES_PER_S,
        .freq = !event->period,
        .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .sample_regs_user = 1ULL << ARCH_PERF_PC_REGISTER,
        .exclude_user = !(event->modes & COUNT_USER) && event->type != PERF_TYPE_SOFTWARE,
        .exclude_kernel = !(event->modes & COUNT_KERNEL),
        .exclude_hv = 1,
        .write_backward = 1, /* a full ring keeps its newest samples, which hold the totals */
    };
    long descriptor = RAW_CALL(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor != -EACCES || event->modes != (COUNT_USER | COUNT_KERNEL))
        return descriptor;
    attributes.exclude_kernel = 1;
    return RAW_CALL(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}
