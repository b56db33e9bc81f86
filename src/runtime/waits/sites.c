#include "runtime/waits/sites.h"

#include "arch/clock.h"
#include "format/hash.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

enum { FIRST_TABLE_SIZE = 128, NAMING_ATTEMPTS = 40 };

static struct known_site *find_entry(const struct sites *sites, uint64_t key)
{
    for (size_t at = key;; at++) {
        struct known_site *entry = &sites->table[at & (sites->table_size - 1)];
        if (entry->key == key || !entry->site)
            return entry;
    }
}

struct known_site site_with_key(const struct sites *sites, uint64_t key)
{
    return key < SYNC_KIND_COUNT ? sites->dropped[key]
           : sites->table        ? *find_entry(sites, key)
                                 : (struct known_site){0};
}

static bool make_room(struct sites *sites)
{
    struct known_site *old = sites->table;
    size_t old_size = sites->table_size, size = old ? 2 * old_size : FIRST_TABLE_SIZE;
    if (2 * ((size_t)sites->stream.count + 1) <= old_size)
        return true;
    struct known_site *table = arena_private_alloc(&process.arena, size * sizeof *old, NEED_DETAIL);
    if (!table)
        return false;
    sites->table = table;
    sites->table_size = size;
    for (size_t i = 0; old && i < old_size; i++)
        if (old[i].site)
            *find_entry(sites, old[i].key) = old[i];
    arena_private_free(&process.arena, old, old_size * sizeof *old);
    return true;
}

static struct known_site append(struct sites *sites, uint64_t key, const struct sync_site *site,
                                enum arena_need need)
{
    struct sync_site *added = stream_append(&sites->stream, site, 1, need);
    return (struct known_site){key, added, sites->stream.count - 1};
}

static struct known_site add_site(struct thread *thread, uint64_t key, const struct sync_site *site)
{
    struct sites *sites = &thread->waits.sites;
    if (!sites->stream.arena)
        sites->stream = stream_open(&process.arena, STREAM_SYNC_SITES, thread->slot, sizeof *site);
    struct known_site known = {0}, *dropped = &sites->dropped[site->kind];
    if (!dropped->site && make_room(sites))
        known = append(sites, key, site, NEED_DETAIL);
    if (known.site)
        return *find_entry(sites, key) = known;
    if (!dropped->site) {
        uint64_t marker = frame_marker(MARKER_DROPPED);
        *dropped = append(sites, site->kind,
                          &(struct sync_site){.kind = site->kind,
                                              .team_frame = site->team_frame ? marker : 0,
                                              .frames = {marker}},
                          NEED_ESSENTIAL);
    }
    return *dropped;
}

static struct unwinder *unwinder_of(struct sites *sites)
{
    if (!sites->unwinder && (sites->unwinder = pages_alloc(unwinder_bytes())))
        unwinder_init(sites->unwinder, process.modules.space);
    return sites->unwinder;
}

/* A team's threads reach a new module together, and only one at a time may add it. */
static uint64_t frame_of(struct sites *sites, const void *code)
{
    const uint64_t unknown = frame_marker(MARKER_UNKNOWN_CODE);
    uint64_t frame = unknown;
    for (int attempt = 0; frame == unknown && attempt < NAMING_ATTEMPTS && unwinder_of(sites);
         attempt++) {
        if (attempt)
            clock_sleep(50 * NS_PER_US);
        frame = unwind_frame_at(sites->unwinder, (uintptr_t)code);
    }
    return frame;
}

/* Small numbers are the keys of the dropped. */
static uint64_t key_of(const struct thread *thread, enum sync_kind kind, uint64_t team_frame,
                       uint64_t place)
{
    uint64_t key = hash_word((uint64_t)thread->item->region << 32, kind);
    return hash_word(hash_word(key, team_frame), place) | 1ULL << 63;
}

struct known_site site_at(struct thread *thread, enum sync_kind kind, uint64_t team_frame,
                          const void *code)
{
    struct sites *sites = &thread->waits.sites;
    uint64_t key = key_of(thread, kind, team_frame, (uintptr_t)code);
    struct known_site known = site_with_key(sites, key);
    if (known.site)
        return known;
    if (sites->dropped[kind].site)
        return sites->dropped[kind];
    struct sync_site site = {
        .kind = kind, .region = thread->item->region, .team_frame = team_frame};
    if (code)
        *(sync_is_team(kind) ? &site.team_frame : site.frames) = frame_of(sites, code);
    return add_site(thread, key, &site);
}

static void find_frames(struct sites *sites, const struct call_site *call, struct sync_site *site)
{
    struct call_stack stack = {.frames = site->frames, .capacity = SYNC_SITE_DEPTH};
    if (unwinder_of(sites)) {
        struct stack_extent own = thread_stack_readable();
        unwinder_set_stack(sites->unwinder, own.top - own.bytes, own.top);
        unwind_innermost(sites->unwinder, call, &stack);
    }
    if (!stack.depth)
        site->frames[0] = frame_of(sites, (const char *)call->return_address - 1);
}

struct known_site site_beneath(struct thread *thread, enum sync_kind kind, uint64_t team_frame,
                               const struct call_site *call)
{
    struct sync_site site = {
        .kind = kind, .region = thread->item->region, .team_frame = team_frame};
    find_frames(&thread->waits.sites, call, &site);
    uint64_t key = key_of(thread, kind, team_frame, hash_bytes(0, site.frames, sizeof site.frames));
    struct known_site known = site_with_key(&thread->waits.sites, key);
    return known.site ? known : add_site(thread, key, &site);
}
