#include "unwind/module_table.h"

#include <string.h>

#include "format/hash.h"

enum { NAME_END_BYTES = 64, SAMPLED_BYTES = 128, SPARE_SLOTS = 16 };

static struct range first_bytes(struct range range)
{
    if (range.high - range.low > SAMPLED_BYTES)
        range.high = range.low + SAMPLED_BYTES;
    return range;
}

/* A hash of the link, its name and the build ID, or else the file's first bytes and the start of
 * its unwind table. It is 0 if any of them is gone. */
static uint64_t take_fingerprint(struct memory *memory, const struct module *module)
{
    const struct image *image = &module->image;
    bool has_id = image->build_id.high != 0;
    struct range pieces[MEMORY_PIECES] = {
        {module->link, module->link != 0 ? module->link + offsetof(struct link, next) : 0},
        module->name_end,
        has_id ? image->build_id : first_bytes(image->first_mapping),
        has_id ? (struct range){0, 0} : first_bytes(image->search_table),
    };
    uint8_t copy[sizeof(struct link) + NAME_END_BYTES + SAMPLED_BYTES + SAMPLED_BYTES] = {0};
    size_t bytes = 0;
    for (unsigned i = 0; i < MEMORY_PIECES; i++)
        bytes += pieces[i].high - pieces[i].low;
    return memory_gather(memory, pieces, MEMORY_PIECES, copy) ? hash_bytes(0, copy, bytes) | 1 : 0;
}

bool module_is_loaded(struct memory *memory, const struct module *module)
{
    return module->permanent || take_fingerprint(memory, module) == module->fingerprint;
}

static bool describe_unloadable(struct address_space *space, struct memory *memory,
                                struct module *module)
{
    struct link link;
    memory_forget_blocks(memory);
    if (!link_map_read(memory, module->link, &link) ||
        !image_read(memory, &link, &space->anchors, &module->image))
        return false;
    long length = memory_read_string(memory, link.name, space->name, sizeof space->name);
    uint64_t end = link.name + (uint64_t)length + 1;
    module->name_end =
        (struct range){length < NAME_END_BYTES ? link.name : end - NAME_END_BYTES, end};
    module->fingerprint = length >= 0 ? take_fingerprint(memory, module) : 0;
    return module->fingerprint != 0;
}

/* Another library can take the place of this one between any two reads, so it is read twice. */
static bool describe_steadily(struct address_space *space, struct memory *memory,
                              struct module *module)
{
    struct module *again = &space->second_draft;
    *again = *module;
    return describe_unloadable(space, memory, module) &&
           describe_unloadable(space, memory, again) && again->fingerprint == module->fingerprint &&
           memcmp(&again->image, &module->image, sizeof again->image) == 0;
}

static void retire(struct address_space *space, uint32_t index)
{
    atomic_store(&space->code[index].high, 0);
    atomic_store(&space->slots[index].serial, 0);
    atomic_thread_fence(memory_order_release);
}

static void retire_unloaded(struct address_space *space, struct memory *memory)
{
    for (uint32_t i = 0; i < space->slot_count; i++)
        if (space->slots[i].serial != 0 && !module_is_loaded(memory, &space->slots[i].module))
            retire(space, i);
}

static uint32_t first_free_slot(const struct address_space *space)
{
    uint32_t index = 0;
    while (index < space->slot_count && space->slots[index].serial != 0)
        index++;
    return index;
}

/* Before the table doubles, the slots of unloaded modules are taken back. */
static uint32_t claim_slot(struct address_space *space, struct memory *memory)
{
    uint32_t index = first_free_slot(space);
    if (index < space->slot_count || index < space->sweep_at_count)
        return index;
    retire_unloaded(space, memory);
    index = first_free_slot(space);
    if (index == space->slot_count)
        space->sweep_at_count = 2 * index + SPARE_SLOTS;
    return index;
}

static void mark_code(struct address_space *space, struct range code)
{
    uint64_t bit = code.low >> CODE_FILTER_SHIFT;
    for (unsigned i = 0; i < CODE_FILTER_WORDS * 64 && bit <= code.high >> CODE_FILTER_SHIFT; i++) {
        space->code_filter[bit / 64 % CODE_FILTER_WORDS] |= 1ULL << bit % 64;
        bit++;
    }
}

static uint32_t insert(struct address_space *space, struct memory *memory, struct module *module)
{
    for (uint32_t i = 0; i < space->slot_count; i++) {
        if (!range_overlaps((struct range){space->code[i].low, space->code[i].high},
                            module->image.code))
            continue;
        /* Every namespace has a link of its own for the one loader. */
        if (space->slots[i].module.permanent)
            module->image.code = (struct range){0, 0};
        else
            retire(space, i);
    }
    uint32_t index = claim_slot(space, memory);
    if (index == space->slot_limit)
        return MODULE_NONE;
    struct module_slot *slot = &space->slots[index];
    module->serial = ++space->last_serial;
    module->slot = (uint16_t)index;
    slot->module = *module;
    slot->number_plus_one = 0;
    slot->serial = module->serial;
    space->code[index].low = module->image.code.low;
    space->code[index].high = module->image.code.high;
    mark_code(space, module->image.code);
    if (index == space->slot_count)
        space->slot_count = index + 1;
    return index;
}

/* Returns the slot of the link at `address`, which is made if need be. */
static uint32_t visit(struct address_space *space, struct memory *memory, uint64_t address,
                      const struct link *link, unsigned name_space)
{
    for (uint32_t i = 0; i < space->slot_count; i++) {
        if (space->slots[i].serial == 0 || space->slots[i].module.link != address)
            continue;
        if (module_is_loaded(memory, &space->slots[i].module))
            return i;
        retire(space, i);
    }
    struct module *module = &space->draft;
    *module = (struct module){.link = address, .name_space = (uint8_t)name_space};
    module->permanent = name_space == 0 && startup_set_admit(&space->startup, memory, link,
                                                             space->anchors.loader_base);
    bool described = module->permanent ? image_read(memory, link, &space->anchors, &module->image)
                                       : describe_steadily(space, memory, module);
    return described ? insert(space, memory, module) : MODULE_NONE;
}

static void walk_from(struct address_space *space, struct memory *memory, uint64_t address,
                      unsigned name_space)
{
    uint64_t previous = 0;
    struct link link;
    for (unsigned i = 0; i < MODULE_SLOTS && link_map_read(memory, address, &link); i++) {
        if (previous != 0 && link.previous != previous)
            return; /* it was freed under us; a later walk gets further */
        uint32_t index = visit(space, memory, address, &link, name_space);
        if (index != MODULE_NONE) {
            space->slots[index].position = ++space->last_position;
            space->last_slot_plus_one[name_space] = index + 1;
        }
        previous = address;
        address = link.next;
    }
}

/* The last known link of a namespace that is still there, or 0. */
static uint64_t last_link(struct address_space *space, struct memory *memory, unsigned name_space,
                          bool permanent_only)
{
    for (;;) {
        const struct module_slot *last = NULL;
        for (uint32_t i = 0; i < space->slot_count; i++) {
            const struct module_slot *slot = &space->slots[i];
            if (slot->serial != 0 && slot->module.name_space == name_space &&
                (slot->module.permanent || !permanent_only) &&
                (last == NULL || slot->position > last->position))
                last = slot;
        }
        if (last == NULL)
            return 0;
        if (module_is_loaded(memory, &last->module))
            return last->module.link;
        retire(space, last->module.slot);
    }
}

static void walk_namespaces(struct address_space *space, struct memory *memory, bool from_start)
{
    uint64_t *heads = space->heads;
    memory_forget_blocks(memory);
    unsigned count = link_map_heads(memory, space->anchors.rendezvous, heads);
    for (unsigned i = 0; i < count; i++) {
        uint64_t known = last_link(space, memory, i, from_start);
        walk_from(space, memory, known != 0 ? known : heads[i], i);
    }
}

void module_table_extend(struct address_space *space, struct memory *memory)
{
    walk_namespaces(space, memory, false);
}

void module_table_rebuild(struct address_space *space, struct memory *memory)
{
    walk_namespaces(space, memory, true);
}

bool module_table_add_file(struct address_space *space, struct memory *memory,
                           const struct mapped_file *file)
{
    for (uint32_t i = 0; i < space->slot_count; i++) {
        const struct module *known = &space->slots[i].module;
        if (space->slots[i].serial != 0 && known->image.first_mapping.low == file->start &&
            module_is_loaded(memory, known))
            return false;
    }
    struct module *module = &space->draft;
    *module = (struct module){.path = file->path};
    if (!image_read_mapped(memory, file->start, &module->image))
        return false;
    module->image.rows = file->rows;
    module->image.row_count = file->row_count;
    module->fingerprint = take_fingerprint(memory, module);
    return module->fingerprint != 0 && insert(space, memory, module) != MODULE_NONE;
}
