#include "runtime/oft/markers.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "format/hash.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/endings/endings.h"
#include "runtime/endings/last_words.h"
#include "runtime/regions/regions.h"
#include "runtime/summary/summary.h"

enum { SITE_COUNT = 16384, SITE_PROBES = 32 };

/* A site's frame holds this process's module number, so a forked child names its sites anew. */
static struct site {
    _Atomic uint64_t key;
    _Atomic int named_by;
    uint32_t length;
    char name[112];
} * sites;

static atomic_bool profiling, summary_printed;

static void start(void)
{
    if (process_start_for(
            (struct purpose){.files = profiling, .timed = profiling, .signals = true}))
        sites = pages_alloc(SITE_COUNT * sizeof *sites);
}

static void start_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

static void name_site(struct site *site, const void *address, const char *file,
                      uint32_t file_length, int line)
{
    for (uint32_t i = file_length; i > 0; i--) {
        if (file[i - 1] == '/') {
            file += i;
            file_length -= i;
            break;
        }
    }
    int length = snprintf(site->name, sizeof site->name, CALL_SITE_MARK "%016" PRIx64 "%.*s:%d",
                          last_words_frame_at((uintptr_t)address - 1),
                          file_length < 80 ? (int)file_length : 80, file, line);
    site->length = (uint32_t)length;
}

/* The line is part of the key, because a compiler may give several markers one call instruction. */
static struct site *claim_site(const void *address, int line)
{
    uint64_t key = (uintptr_t)address ^ (uint64_t)line << 48;
    for (size_t probe = 0, at = hash_word(0, key); probe < SITE_PROBES; probe++) {
        struct site *site = &sites[(at + probe) % SITE_COUNT];
        uint64_t found = site->key;
        if ((!found && atomic_compare_exchange_strong(&site->key, &found, key)) || found == key)
            return site;
    }
    return NULL;
}

static void push(const void *address, const char *file, uint32_t file_length, int line)
{
    int saved_errno = errno;
    start_once();
    if (sites && process_ensure_started()) {
        arena_set_flag(&process.arena, PROCESS_HAS_CALL_SITES);
        if (!process.settings.time_every_call) /* the toolkit's summary cannot mark an estimate */
            process.settings.time_every_call = true;
        struct site own, *site = claim_site(address, line);
        int namer = site ? site->named_by : 0;
        if (!site || namer != process.pid) {
            bool ours = site && namer != -process.pid &&
                        atomic_compare_exchange_strong(&site->named_by, &namer, -process.pid);
            site = ours ? site : &own;
            name_site(site, address, file, file_length, line);
            site->named_by = process.pid;
        }
        regions_begin(site->name, site->length);
    }
    errno = saved_errno;
}

EXPORT void hookline_oft_push_(const char *file, const int *line, uint32_t file_length)
{
    push(__builtin_return_address(0), file, file_length, *line);
}

EXPORT void hookline_oft_time_(const char *file, const int *line, uint32_t file_length)
{
    if (!profiling)
        profiling = true;
    push(__builtin_return_address(0), file, file_length, *line);
}

EXPORT void hookline_oft_pop_(void)
{
    struct regions *regions = sites ? regions_for_ending() : NULL;
    for (struct region_step **open = regions ? regions->top : NULL; open && open > regions->stack;
         open--) {
        if (*open == &regions->dropped ||
            region_step_name(regions, *open)[0] == CALL_SITE_MARK[0]) {
            regions_close(regions, open);
            return;
        }
    }
}

EXPORT void hookline_oft_print_(void)
{
    requests_print_stack_dump();
}

EXPORT void hookline_oft_summary_(void)
{
    if (!profiling || !summary_is_possible())
        return;
    summary_printed = true;
    summary_print(SUMMARY_OFT, SUMMARY_ON_REQUEST);
}

/* With OFT_PROFILE, a rank takes part even if it has passed no marker yet. */
EXPORT void hookline_oft_profile_(void)
{
    int saved_errno = errno;
    profiling = true;
    start_once();
    errno = saved_errno;
    hookline_oft_summary_();
}

void oft_at_completion(void)
{
    if (!sites || !summary_is_possible())
        return;
    if (process.arena.header->info.rank <= 0)
        requests_print_stack_dump();
    if (profiling && !summary_printed)
        summary_print(SUMMARY_OFT, SUMMARY_AT_EXIT);
}
