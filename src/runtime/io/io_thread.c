#include "runtime/io/io_thread.h"

#include <signal.h>

#include "runtime/core/process.h"

enum { FIRST_ENTRY_COUNT = 128 };

uint64_t io_block_signals(void)
{
    uint64_t all = ~0ULL, before = 0;
    RAW_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    return before;
}

void io_restore_signals(uint64_t mask)
{
    RAW_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void io_thread_keep(struct io_thread *io, struct io_entry entry)
{
    struct io_table *table = io->table;
    size_t at = entry.key >> 1;
    while (table->entries[at & table->mask].key)
        at++;
    table->entries[at & table->mask] = entry;
    table->count++;
}

/* The old table stays, because the code that a signal interrupted may be reading it. */
bool io_thread_make_room(struct io_thread *io)
{
    const struct io_table *old = io->table;
    if (old && 2 * old->count < old->mask)
        return true;
    size_t count = old ? 2 * (old->mask + 1) : FIRST_ENTRY_COUNT;
    size_t bytes = sizeof *old + count * sizeof *old->entries;
    struct io_table *table =
        count <= IO_MOST_ENTRIES
            ? arena_private_alloc(&process.arena, bytes, old ? NEED_DETAIL : NEED_NAMES)
            : NULL;
    if (!table)
        return false;
    table->mask = count - 1;
    io->table = table;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->entries[i].key)
            io_thread_keep(io, old->entries[i]);
    return true;
}

static bool open_streams(struct io_thread *io, uint32_t slot)
{
    io->names = stream_open(&process.arena, STREAM_IO_NAMES, slot, 1);
    io->sites = stream_open(&process.arena, STREAM_IO_SITES, slot, sizeof(struct io_site));
    const char other_files[] = {IO_NAME_FOLDED, '\0'};
    if (!stream_append(&io->names, other_files, sizeof other_files, NEED_NAMES) ||
        !sample_tree_open(&io->stacks, &process.arena, STREAM_IO_STACKS, slot))
        return false;
    io->other_files = io_file_make(slot, 0);
    struct io_site sites[IO_OPERATION_COUNT];
    for (unsigned operation = 0; operation < IO_OPERATION_COUNT; operation++)
        sites[operation] = io_site_make(io->other_files, operation, SAMPLE_NODE_DROPPED);
    io->last_resort = stream_append(&io->sites, sites, IO_OPERATION_COUNT, NEED_NAMES);
    return io->last_resort;
}

static struct io_thread *create(uint32_t slot)
{
    struct io_thread *io = pages_alloc(sizeof *io);
    if (io && io_thread_make_room(io) && open_streams(io, slot))
        return io;
    pages_free(io, sizeof *io);
    return NULL;
}

struct io_thread *io_thread_of(struct thread *thread)
{
    if (!thread->io && !thread->io_refused)
        thread->io = create(thread->slot);
    thread->io_refused = !thread->io;
    return thread->io;
}

bool io_thread_prepare_unwinder(struct thread *thread)
{
    struct io_thread *io = io_thread_of(thread);
    if (io && !io->unwinder && (io->unwinder = pages_alloc(unwinder_bytes())))
        unwinder_init(io->unwinder, process.modules.space);
    if (!io || !io->unwinder)
        return false;
    io->stack_owner = thread->item->thread_count;
    io->stack = thread_stack_readable();
    unwinder_set_stack(io->unwinder, io->stack.top - io->stack.bytes, io->stack.top);
    return true;
}
