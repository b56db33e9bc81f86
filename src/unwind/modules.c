#include "unwind/modules.h"

#include "unwind/module_names.h"
#include "unwind/module_table.h"

enum { MISSES_A_MODULE = 4 };

size_t address_space_bytes(uint32_t slot_limit)
{
    return sizeof(struct address_space) +
           slot_limit * (sizeof(struct module_slot) + sizeof(struct module_code) +
                         MODULE_NAMES_A_SLOT * sizeof(struct module_name));
}

void address_space_init(struct address_space *space, uint32_t slot_limit, int pid,
                        const struct loader_anchors *anchors, module_registrar *registrar,
                        void *context)
{
    space->slot_limit = slot_limit;
    space->code = (struct module_code *)(space->slots + slot_limit);
    space->names = (struct module_name *)(space->code + slot_limit);
    space->pid = pid;
    space->anchors = *anchors;
    space->registrar = registrar;
    space->registrar_context = context;
}

void modules_begin(struct modules *modules)
{
    modules->contended = modules->updated = modules->rebuilt = false;
    modules->confirmed_count = 0;
}

static bool is_confirmed(const struct modules *modules, uint32_t serial)
{
    for (uint32_t i = 0; i < modules->confirmed_count && i < CONFIRMED_MODULES; i++)
        if (modules->confirmed[i] == serial)
            return true;
    return false;
}

/* Where the kernel only probes and we then read, an unmapping in between would be a fault. */
static bool may_read_unloadable(struct modules *modules)
{
    bool risky = modules->memory->copying_refused &&
                 link_map_is_shrinking(modules->memory, modules->space->anchors.rendezvous);
    modules->contended |= risky;
    return !risky;
}

/* The module in a slot, if it is still loaded. */
static const struct module *open_slot(struct modules *modules, uint32_t index)
{
    const struct module_slot *slot = &modules->space->slots[index];
    struct module *module = &modules->found;
    uint32_t serial = atomic_load_explicit(&slot->serial, memory_order_acquire);
    *module = slot->module;
    atomic_thread_fence(memory_order_acquire);
    if (serial == 0 || serial != atomic_load_explicit(&slot->serial, memory_order_relaxed))
        return NULL;
    if (module->permanent) {
        memory_trust(modules->memory, module->image.segments);
    } else if (!is_confirmed(modules, serial)) {
        if (!may_read_unloadable(modules) || !module_is_loaded(modules->memory, module))
            return NULL;
        modules->confirmed[modules->confirmed_count++ % CONFIRMED_MODULES] = serial;
    }
    return module;
}

bool modules_confirm(struct modules *modules, uint32_t slot, uint32_t serial)
{
    if (is_confirmed(modules, serial))
        return true;
    const struct module *module = open_slot(modules, slot);
    return module != NULL && module->serial == serial;
}

const struct module *modules_find_known(struct modules *modules, uint64_t address)
{
    const struct address_space *space = modules->space;
    uint32_t count = address_space_may_hold(space, address) ? space->slot_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (address >= atomic_load_explicit(&space->code[i].high, memory_order_relaxed) ||
            address < atomic_load_explicit(&space->code[i].low, memory_order_relaxed))
            continue;
        const struct module *module = open_slot(modules, i);
        if (module != NULL && range_holds(module->image.code, address))
            return module;
    }
    return NULL;
}

static bool lists_end_as_before(struct modules *modules)
{
    uint64_t heads[LINK_NAMESPACES];
    unsigned count = link_map_heads(modules->memory, modules->space->anchors.rendezvous, heads);
    for (unsigned i = 0; i < count; i++) {
        uint32_t last = modules->space->last_slot_plus_one[i];
        const struct module *module = last != 0 ? open_slot(modules, last - 1) : NULL;
        struct link link;
        if (heads[i] != 0 &&
            (module == NULL || module->name_space != i ||
             !link_map_read(modules->memory, module->link, &link) || link.next != 0))
            return false;
    }
    return true;
}

static bool try_lock(struct modules *modules)
{
    bool locked = may_read_unloadable(modules) && address_space_try_lock(modules->space);
    modules->contended |= !locked;
    return locked;
}

void modules_update(struct modules *modules)
{
    if (!modules->updated && !lists_end_as_before(modules) && try_lock(modules)) {
        module_table_extend(modules->space, modules->memory);
        address_space_unlock(modules->space);
    }
    modules->updated = true;
}

/* A list can change and still end as before. But most unknown addresses are generated code or
 * garbage, so a walk that finds nothing is followed by a pause as long as the list. */
static const struct module *find_by_full_walk(struct modules *modules, uint64_t address)
{
    struct address_space *space = modules->space;
    if (modules->rebuilt || modules->contended)
        return NULL;
    modules->rebuilt = true;
    if (atomic_fetch_sub(&space->misses_until_full_walk, 1) > 0 || !try_lock(modules))
        return NULL;
    module_table_rebuild(space, modules->memory);
    const struct module *module = modules_find_known(modules, address);
    space->misses_until_full_walk =
        module != NULL ? 0 : (int32_t)space->slot_count * MISSES_A_MODULE;
    address_space_unlock(space);
    return module;
}

const struct module *modules_find(struct modules *modules, uint64_t address)
{
    const struct module *module = modules_find_known(modules, address);
    if (module != NULL || address < MEMORY_PAGE_BYTES || address >> FRAME_ADDRESS_BITS != 0)
        return module;
    modules_update(modules);
    module = modules_find_known(modules, address);
    return module != NULL ? module : find_by_full_walk(modules, address);
}

bool modules_frame(struct modules *modules, const struct module *module, uint64_t address,
                   uint64_t *frame)
{
    struct module_slot *slot = &modules->space->slots[module->slot];
    uint32_t number_plus_one = slot->number_plus_one, number;
    if (number_plus_one == 0 && try_lock(modules)) {
        if (slot->serial == module->serial &&
            module_names_number(modules->space, modules->memory, module, &number))
            slot->number_plus_one = number_plus_one = number + 1;
        address_space_unlock(modules->space);
    }
    if (number_plus_one == 0 || slot->serial != module->serial)
        return false;
    *frame = number_plus_one <= FRAME_MODULE_LIMIT
                 ? frame_make(number_plus_one - 1, address - module->image.bias)
                 : frame_marker(MARKER_UNKNOWN_CODE);
    return true;
}
