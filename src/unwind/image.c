#include "unwind/image.h"

#include <elf.h>
#include <string.h>

#include "format/module.h"

enum { HEADER_LIMIT = 256, NOTE_LIMIT = 32, SEARCHED_PAGES = 1024 };
enum { SEGMENT_FIRST_CODE, SEGMENT_LAST_CODE, SEGMENT_TABLES, SEGMENT_DATA };

struct headers {
    uint64_t address, count;
};

static struct range segment_range(const struct image *image, const Elf64_Phdr *header)
{
    uint64_t start = image->bias + header->p_vaddr;
    return (struct range){start, start + header->p_filesz};
}

static void find_build_id(struct memory *memory, const Elf64_Phdr *header, struct image *image)
{
    struct range notes = segment_range(image, header);
    uint64_t padding = header->p_align == 8 ? 7 : 3;
    struct {
        Elf64_Nhdr head;
        char owner[4];
    } note;
    for (unsigned i = 0; i < NOTE_LIMIT && range_covers(notes, notes.low, sizeof note); i++) {
        if (!memory_read(memory, notes.low, &note, sizeof note))
            return;
        uint64_t contents =
            (notes.low + sizeof note.head + note.head.n_namesz + padding) & ~padding;
        if (note.head.n_type == NT_GNU_BUILD_ID && memcmp(note.owner, "GNU", 4) == 0) {
            uint64_t room = sizeof((struct module_identity *)NULL)->build_id;
            uint64_t bytes = note.head.n_descsz < room ? note.head.n_descsz : room;
            image->build_id = (struct range){contents, contents + bytes};
            return;
        }
        notes.low = (contents + note.head.n_descsz + padding) & ~padding;
    }
}

static void add_segment(struct image *image, const Elf64_Phdr *header, uint64_t dynamic)
{
    struct range segment = segment_range(image, header);
    bool first_code = (header->p_flags & PF_X) && image->code.high == 0;
    if (image->first_mapping.high == 0)
        image->first_mapping = segment;
    if (first_code)
        image->code.low = segment.low;
    if (header->p_flags & PF_X)
        image->code.high = segment.high;
    if (!(header->p_flags & PF_R))
        return;
    if (header->p_flags & PF_X)
        image->segments[first_code ? SEGMENT_FIRST_CODE : SEGMENT_LAST_CODE] = segment;
    if (range_holds(segment, image->search_table.low))
        image->segments[SEGMENT_TABLES] = segment;
    if (range_holds(segment, dynamic))
        image->segments[SEGMENT_DATA] = segment;
}

static bool read_header(struct memory *memory, struct headers headers, uint64_t index,
                        Elf64_Phdr *header)
{
    return index < headers.count && index < HEADER_LIMIT &&
           memory_read(memory, headers.address + index * sizeof *header, header, sizeof *header);
}

static bool read_segments(struct memory *memory, const struct link *link, struct headers headers,
                          struct image *image)
{
    *image = (struct image){.bias = link->bias};
    bool agrees = link->dynamic == 0; /* as in a static program */
    Elf64_Phdr header;
    for (uint64_t i = 0; read_header(memory, headers, i, &header); i++) {
        if (header.p_type == PT_DYNAMIC)
            agrees = link->bias + header.p_vaddr == link->dynamic;
        else if (header.p_type == PT_GNU_EH_FRAME)
            image->search_table = segment_range(image, &header);
        else if (header.p_type == PT_NOTE && image->build_id.high == 0)
            find_build_id(memory, &header, image);
    }
    for (uint64_t i = 0; agrees && read_header(memory, headers, i, &header); i++)
        if (header.p_type == PT_LOAD)
            add_segment(image, &header, link->dynamic);
    return agrees && image->first_mapping.high != 0 && image->code.low <= image->code.high;
}

static bool read_from_start(struct memory *memory, const struct link *link, uint64_t start,
                            struct image *image)
{
    Elf64_Ehdr file;
    if (!memory_read(memory, start, &file, sizeof file) ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 ||
        !read_segments(memory, link, (struct headers){start + file.e_phoff, file.e_phnum}, image))
        return false;
    image->entry = link->bias + file.e_entry;
    return true;
}

bool image_read(struct memory *memory, const struct link *link,
                const struct loader_anchors *anchors, struct image *image)
{
    if (link->dynamic == 0)
        return false;
    if (link->bias != 0 && read_from_start(memory, link, link->bias, image))
        return true;
    struct headers program = {anchors->program_headers, anchors->program_header_count};
    if (link->previous == 0 && read_segments(memory, link, program, image))
        return true;

    /* A library that was linked for a fixed address starts somewhere below its dynamic section. */
    uint64_t page = link->dynamic & -(uint64_t)MEMORY_PAGE_BYTES, first_tag;
    if (!memory_read_word(memory, link->dynamic, &first_tag))
        return false;
    for (unsigned i = 0; i < SEARCHED_PAGES && page > 0; i++, page -= MEMORY_PAGE_BYTES)
        if (read_from_start(memory, link, page, image))
            return true;
    return false;
}

bool image_read_mapped(struct memory *memory, uint64_t start, struct image *image)
{
    Elf64_Ehdr file;
    if (!memory_read(memory, start, &file, sizeof file))
        return false;
    struct headers headers = {start + file.e_phoff, file.e_phnum};
    uint64_t linked_start = UINT64_MAX, linked_dynamic = 0;
    Elf64_Phdr header;
    for (uint64_t i = 0; read_header(memory, headers, i, &header); i++) {
        if (header.p_type == PT_LOAD && linked_start == UINT64_MAX)
            linked_start = header.p_vaddr - header.p_offset;
        else if (header.p_type == PT_DYNAMIC)
            linked_dynamic = header.p_vaddr;
    }
    uint64_t bias = start - linked_start;
    struct link link = {.bias = bias, .dynamic = linked_dynamic != 0 ? bias + linked_dynamic : 0};
    return read_from_start(memory, &link, start, image);
}
