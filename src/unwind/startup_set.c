#include "unwind/startup_set.h"

#include <elf.h>
#include <linux/limits.h>

#include "format/hash.h"
#include "unwind/stream.h"

enum { DYNAMIC_ENTRY_LIMIT = 8192 };

/* The entry for the last part of the path at `address`; NULL if it is absent and not `wanted`. */
static struct startup_name *find_name(struct startup_set *set, struct memory *memory,
                                      uint64_t address, bool wanted)
{
    struct stream path = stream_open(memory, (struct range){address, address + PATH_MAX});
    uint64_t hash = 0;
    for (uint8_t letter; (letter = stream_byte(&path)) != 0;)
        hash = letter == '/' ? 0 : hash_word(hash, letter);
    for (uint32_t i = 0; i < set->name_count; i++)
        if (set->names[i].hash == hash)
            return &set->names[i];
    if (!wanted || set->name_count == STARTUP_NAME_LIMIT)
        return NULL;
    set->names[set->name_count].hash = hash;
    return &set->names[set->name_count++];
}

static void note_loaded(struct startup_set *set, struct memory *memory, uint64_t name)
{
    struct startup_name *entry = find_name(set, memory, name, true);
    if (entry != NULL)
        entry->loaded = true;
}

static bool read_dynamic(struct memory *memory, const struct link *link, uint64_t index,
                         Elf64_Dyn *entry)
{
    return index < DYNAMIC_ENTRY_LIMIT &&
           memory_read(memory, link->dynamic + index * sizeof *entry, entry, sizeof *entry) &&
           entry->d_tag != DT_NULL;
}

static void note_names(struct startup_set *set, struct memory *memory, const struct link *link)
{
    uint64_t strings = 0;
    Elf64_Dyn entry;
    for (uint64_t i = 0; strings == 0 && read_dynamic(memory, link, i, &entry); i++)
        if (entry.d_tag == DT_STRTAB)
            strings = entry.d_un.d_ptr;
    if (strings < link->bias) /* the loader relocates only writable dynamic sections */
        strings += link->bias;

    note_loaded(set, memory, link->name);
    for (uint64_t i = 0; read_dynamic(memory, link, i, &entry); i++) {
        if (entry.d_tag == DT_NEEDED)
            find_name(set, memory, strings + entry.d_un.d_val, true);
        else if (entry.d_tag == DT_SONAME)
            note_loaded(set, memory, strings + entry.d_un.d_val);
    }
}

bool startup_set_admit(struct startup_set *set, struct memory *memory, const struct link *link,
                       uint64_t loader_base)
{
    if (!set->closed && set->loader_seen) {
        const struct startup_name *name = find_name(set, memory, link->name, false);
        set->closed = name == NULL || name->loaded;
    }
    if (set->closed)
        return false;
    set->loader_seen |= link->bias == loader_base || loader_base == 0;
    note_names(set, memory, link);
    return true;
}
