/* One thread's places of waiting, and its parallel regions. Only that thread uses them. */
#ifndef HOOKLINE_RUNTIME_SITES_H
#define HOOKLINE_RUNTIME_SITES_H

#include "arena/stream.h"
#include "unwind/unwind.h"

struct known_site {
    uint64_t key;
    struct sync_site *site; /* NULL for none */
    uint32_t index;
};

struct sites {
    struct stream stream;
    struct known_site *table;
    size_t table_size;
    struct known_site dropped[SYNC_KIND_COUNT]; /* for places that found no room */
    struct unwinder *unwinder;                  /* a sample may interrupt it, so it is not shared */
};

struct thread;

/* A parallel region is known by its own `code`; a wait by `team_frame` and its `code`, or NULL. */
struct known_site site_at(struct thread *thread, enum sync_kind kind, uint64_t team_frame,
                          const void *code);

/* Known by several frames, since libraries' headers put their own around a lock. */
struct known_site site_beneath(struct thread *thread, enum sync_kind kind, uint64_t team_frame,
                               const struct call_site *call);

struct known_site site_with_key(const struct sites *sites, uint64_t key);

#endif
