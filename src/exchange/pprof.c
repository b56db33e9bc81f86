/* pprof's profile.proto, gzipped. An ID there is an index here plus one, since 0 means none. */
#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "exchange/exporter.h"
#include "exchange/stacks.h"
#include "profile/addresses.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME_NS = 9,
    PROFILE_DURATION_NS = 10,
    PROFILE_DEFAULT_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { ROUTINE_ID = 1, ROUTINE_NAME = 2, ROUTINE_FILE = 4, ROUTINE_LINE = 5 };
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

typedef ARRAY(unsigned char) message;

struct pprof {
    const struct profile *profile;
    message whole;
    struct text_numbering strings;
    struct pair_numbering locations, functions; /* those in use; a function once for each file */
};

static void put_varint(message *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        ARRAY_PUSH(to, (unsigned char)(value | 0x80));
    ARRAY_PUSH(to, (unsigned char)value);
}

static void put_number(message *to, unsigned field, uint64_t value)
{
    put_varint(to, field << 3 | WIRE_NUMBER);
    put_varint(to, value);
}

static void put_bytes(message *to, unsigned field, const void *bytes, size_t count)
{
    put_varint(to, field << 3 | WIRE_BYTES);
    put_varint(to, count);
    ARRAY_EXTEND(to, to->count + count);
    if (count)
        memcpy(to->items + to->count - count, bytes, count);
}

/* Frees the part. */
static void put_part(message *to, unsigned field, message *part)
{
    put_bytes(to, field, part->items, part->count);
    free(part->items);
}

static void put_text(struct pprof *pprof, message *to, unsigned field, const char *text)
{
    char *printable = text_printable(text ? text : "");
    put_number(to, field, text_number(&pprof->strings, printable));
    free(printable);
}

static void add_sample_type(struct pprof *pprof, const char *name, const char *unit)
{
    message type = {0};
    put_text(pprof, &type, TYPE_NAME, name);
    put_text(pprof, &type, TYPE_UNIT, unit);
    put_part(&pprof->whole, PROFILE_SAMPLE_TYPE, &type);
}

static void add_samples(struct pprof *pprof, const struct selection *selection)
{
    const char *main_type = selection->event ? selection->event->name : "cpu";
    bool has_samples = profile_holds(pprof->profile, HOLDS_SAMPLES);
    size_t first_column = has_samples ? STACK_SAMPLES : STACK_CPU_NS;
    if (has_samples)
        add_sample_type(pprof, "samples", "count");
    add_sample_type(pprof, main_type, selection->event ? "count" : "nanoseconds");
    bool has_off_cpu = profile_holds(pprof->profile, HOLDS_OFF_CPU_TIME);
    size_t last_column = has_off_cpu ? STACK_OFF_CPU_NS : STACK_CPU_NS;
    if (has_off_cpu)
        add_sample_type(pprof, "off_cpu", "nanoseconds");
    put_text(pprof, &pprof->whole, PROFILE_DEFAULT_TYPE, main_type);
    const struct profile_context *contexts = pprof->profile->contexts.items;
    struct tally tally;
    stacks_tally(&tally, selection);
    for (uint32_t context = 1; context < tally.key_count; context++) {
        if (!stack_was_sampled(&tally, context))
            continue;
        message sample = {0};
        for (uint32_t at = context; at; at = contexts[at].parent)
            put_number(&sample, SAMPLE_LOCATION,
                       pair_number(&pprof->locations, contexts[at].location, 0) + 1);
        for (size_t column = first_column; column <= last_column; column++)
            put_number(&sample, SAMPLE_VALUE, tally_at(&tally, context, column)->sum);
        put_part(&pprof->whole, PROFILE_SAMPLE, &sample);
    }
    tally_free(&tally);
}

/* In pprof the file belongs to the function, and not to the line. */
static uint32_t function_id(struct pprof *pprof, const struct profile_frame *frame)
{
    const struct profile_function *function = &pprof->profile->functions.items[frame->function];
    const char *file = frame->file ? frame->file : function->file;
    size_t known = pprof->functions.keys.count;
    uint32_t id = pair_number(&pprof->functions, frame->function, (uintptr_t)file) + 1;
    if (id <= known)
        return id;
    char *name = stack_function_name(function);
    message routine = {0};
    put_number(&routine, ROUTINE_ID, id);
    put_text(pprof, &routine, ROUTINE_NAME, name);
    put_text(pprof, &routine, ROUTINE_FILE, file);
    put_number(&routine, ROUTINE_LINE, function->line);
    put_part(&pprof->whole, PROFILE_FUNCTION, &routine);
    free(name);
    return id;
}

static void add_location(struct pprof *pprof, size_t id, const struct profile_location *from,
                         struct code_address code)
{
    message location = {0};
    put_number(&location, LOCATION_ID, id);
    if (code.module != NONE && pprof->profile->modules.items[code.module].path) {
        put_number(&location, LOCATION_MAPPING, code.module + 1);
        put_number(&location, LOCATION_ADDRESS, code.address);
    }
    for (uint32_t i = 0; i < from->frame_count; i++) {
        const struct profile_frame *frame = &pprof->profile->frames.items[from->first_frame + i];
        message line = {0};
        put_number(&line, LINE_FUNCTION, function_id(pprof, frame));
        put_number(&line, LINE_NUMBER, frame->line);
        put_part(&location, LOCATION_LINE, &line);
    }
    put_part(&pprof->whole, PROFILE_LOCATION, &location);
}

static void add_locations(struct pprof *pprof)
{
    struct code_address *addresses = profile_addresses(pprof->profile);
    for (size_t i = 0; i < pprof->locations.keys.count; i++) {
        uint64_t index = pprof->locations.keys.items[i].first;
        add_location(pprof, i + 1, &pprof->profile->locations.items[index], addresses[index]);
    }
    free(addresses);
}

/* They say that all is named already, so that pprof does not look for the binaries. */
/* pprof takes the first for the program. */
static void add_mappings(struct pprof *pprof, const char *program, bool of_program)
{
    ARRAY_EACH (module, &pprof->profile->modules) {
        if (!module->path || (strcmp(file_base_name(module->path), program) == 0) != of_program)
            continue;
        message mapping = {0};
        put_number(&mapping, MAPPING_ID, (uint64_t)(module - pprof->profile->modules.items) + 1);
        put_text(pprof, &mapping, MAPPING_FILE, module->path);
        for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
            put_number(&mapping, field, true);
        put_part(&pprof->whole, PROFILE_MAPPING, &mapping);
    }
}

static void print_gzipped(FILE *out, const void *content)
{
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    const message *whole = content;
    z_stream stream = {.next_in = whole->items, .avail_in = (uInt)whole->count};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        alloc_checked(NULL);
    for (int status = Z_OK; status == Z_OK;) {
        unsigned char piece[1 << 14];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = deflate(&stream, Z_FINISH);
        fwrite(piece, 1, sizeof piece - stream.avail_out, out);
    }
    deflateEnd(&stream);
}

static bool write_file(const struct report *report, const char *path)
{
    const struct selection *selection = &report->selection;
    struct pprof pprof = {.profile = report->profile};
    text_number(&pprof.strings, ""); /* the format wants it first */
    add_samples(&pprof, selection);
    const char *program = selection->processes.count ? selection->processes.items[0]->program : "";
    add_mappings(&pprof, program, true);
    add_mappings(&pprof, program, false);
    add_locations(&pprof);
    if (selection->processes.count)
        put_number(&pprof.whole, PROFILE_TIME_NS, selection->processes.items[0]->started_epoch_ns);
    put_number(&pprof.whole, PROFILE_DURATION_NS, selection_wall_ns(selection));
    ARRAY_EACH (text, &pprof.strings.texts)
        put_bytes(&pprof.whole, PROFILE_STRING, *text, strlen(*text));
    bool written = export_file(path, print_gzipped, &pprof.whole);
    free(pprof.whole.items);
    text_numbering_free(&pprof.strings);
    pair_numbering_free(&pprof.locations);
    pair_numbering_free(&pprof.functions);
    return written;
}

const struct exporter pprof_exporter = {.name = "pprof",
                                        .help = "stacks with time on and off the CPU, for pprof",
                                        .splits_by_rank = true,
                                        .needs = HOLDS_FUNCTION_TIMES,
                                        .takes_events = true,
                                        .write = write_file};
