/* Reads a run's trace files. One that was cut short or damaged gives what comes before that. */
#ifndef HOOKLINE_STORE_TRACE_READER_H
#define HOOKLINE_STORE_TRACE_READER_H

#include "base/array.h"
#include "format/process.h"

struct trace_place {
    struct trace_block block;
    size_t file;
    uint64_t offset; /* of its frame */
};

struct trace_index {
    ARRAY(char *) paths;
    ARRAY(struct trace_place) places; /* by image, and then as they were written */
};

struct trace_entry {
    enum entry_type type;
    uint32_t slot;
    uint64_t numbers[MOST_ENTRY_NUMBERS];
};

typedef void trace_visitor(void *context, const struct trace_entry *entry);

struct trace_index trace_index_read(const char *folder);
void trace_index_free(struct trace_index *index);

/* Visits the entries that the image's record knows of. Returns whether all of them were whole. */
bool trace_visit(const struct trace_index *index, const struct process_info *info,
                 trace_visitor *visit, void *context);

#endif
