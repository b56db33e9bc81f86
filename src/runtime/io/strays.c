#include "runtime/io/strays.h"

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/io/io.h"
#include "runtime/io/io_thread.h"

enum { STRAY_LIMIT = 64 };

static atomic_bool locked; /* only with signals blocked, so its holder always goes on */
static struct stream stream;
static struct io_site *sites[STRAY_LIMIT];

static struct io_site *find_or_add(const struct io_site *wanted)
{
    if (!stream.arena)
        stream = stream_open(&process.arena, STREAM_IO_SITES, OWNER_PROCESS, sizeof *wanted);
    uint32_t count = stream.count;
    for (uint32_t i = 0; i < count; i++)
        if (sites[i]->name == wanted->name && sites[i]->name_slot == wanted->name_slot &&
            sites[i]->operation == wanted->operation)
            return sites[i];
    return count < STRAY_LIMIT ? sites[count] = stream_append(&stream, wanted, 1, NEED_NAMES)
                               : NULL;
}

struct io_site *strays_find(uint64_t file, unsigned operation)
{
    if (!process_is_recorded())
        return NULL;
    struct io_site wanted = io_site_make(file, operation & ~IO_ASYNCHRONOUS, 0);
    uint64_t mask = io_block_signals();
    while (atomic_exchange(&locked, true))
        clock_sleep(NS_PER_US);
    struct io_site *site = find_or_add(&wanted);
    locked = false;
    io_restore_signals(mask);
    return site;
}

void strays_forget(void)
{
    stream = (struct stream){0};
    locked = false;
}
