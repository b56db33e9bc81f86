#include "runtime/mpi/handles.h"

#include "format/hash.h"
#include "runtime/core/process.h"
#include "runtime/mpi/world.h"

enum { BUCKET_COUNT = 4096, BLOCK_HANDLES = 256, MOST_BLOCKS = 256 };

/* Under the world's lock. Entries are never unmapped. */
static struct handle *buckets[BUCKET_COUNT], *spare;
static struct handle *blocks[MOST_BLOCKS];
static size_t block_count;

static struct handle **bucket_of(word value)
{
    return &buckets[hash_word(0, value) % BUCKET_COUNT];
}

static SELDOM void add_block(void)
{
    struct handle *block =
        block_count < MOST_BLOCKS
            ? arena_private_alloc(&process.arena, BLOCK_HANDLES * sizeof *block, NEED_NAMES)
            : NULL;
    if (!block)
        return;
    blocks[block_count++] = block;
    for (size_t i = BLOCK_HANDLES; i-- > 0;) {
        block[i].next = spare;
        spare = &block[i];
    }
}

struct handle *handles_new(enum mpi_object kind, word value, uint64_t made_ticks)
{
    bool locked = world_lock();
    if (!spare)
        add_block();
    struct handle *handle = spare;
    if (handle)
        spare = handle->next;
    world_unlock(locked);
    if (handle)
        *handle = (struct handle){
            .value = value, .made_ticks = made_ticks, .kind = kind, .references = 1};
    else
        world_set_flag(MPI_FLAG_HANDLES_DROPPED);
    return handle;
}

void handles_insert(struct handle *handle)
{
    bool locked = world_lock();
    struct handle **bucket = bucket_of(handle->value);
    handle->next = *bucket;
    *bucket = handle;
    world_unlock(locked);
}

static struct handle **find_link(enum mpi_object kind, word value, uint64_t before_ticks)
{
    struct handle **link = bucket_of(value);
    while (*link &&
           ((*link)->value != value || (*link)->kind != kind || (*link)->made_ticks > before_ticks))
        link = &(*link)->next;
    return link;
}

struct handle *handles_find(enum mpi_object kind, word value)
{
    bool locked = world_lock();
    struct handle *handle = *find_link(kind, value, UINT64_MAX);
    world_unlock(locked);
    return handle;
}

struct handle *handles_take(enum mpi_object kind, word value, uint64_t before_ticks,
                            bool only_completed)
{
    bool locked = world_lock();
    struct handle **link = find_link(kind, value, before_ticks), *handle = *link;
    bool leaves = handle && !(only_completed && handle->operation.flags & OPERATION_PERSISTENT);
    if (leaves)
        *link = handle->next;
    world_unlock(locked);
    if (leaves && handle->live_count)
        world_add(handle->live_count, (uint64_t)-1);
    return handle;
}

static int add_references(struct handle *handle, int count)
{
    bool locked = world_lock();
    int references = handle->references += count;
    world_unlock(locked);
    return references;
}

void handles_retain(struct handle *handle)
{
    add_references(handle, 1);
}

static void recycle(struct handle *handle)
{
    if (kind_has_members(handle->kind))
        members_forget(&handle->members);
    bool locked = world_lock();
    handle->kind = OBJECT_NONE;
    handle->next = spare;
    spare = handle;
    world_unlock(locked);
}

void handles_release(struct handle *handle)
{
    bool is_request = handle->kind == OBJECT_REQUEST; /* which only the table refers to */
    struct handle *object = is_request ? handle->operation.object : NULL;
    if (is_request || add_references(handle, -1) == 0)
        recycle(handle);
    if (object && add_references(object, -1) == 0)
        recycle(object);
}

void handles_forget_members(void)
{
    for (size_t block = 0; block < block_count; block++)
        for (struct handle *handle = blocks[block]; handle < blocks[block] + BLOCK_HANDLES;
             handle++)
            if (kind_has_members(handle->kind))
                members_forget(&handle->members);
}
