/* Tells an unwinder of the code that another process has mapped. The kernel's list is used and not
 * the loader's, since a static program has none. */
#ifndef HOOKLINE_ATTACH_MAPPED_FILES_H
#define HOOKLINE_ATTACH_MAPPED_FILES_H

#include "base/numbering.h"
#include "unwind/unwind.h"

/* The index of a program's .eh_frame, which the linker leaves out of a static one. */
struct program_index {
    uint64_t executable; /* as proc_executable gives it */
    ARRAY(struct unwind_row) rows;
};

/* A zeroed one is ready. It must outlast the unwinder's address space. */
struct mapped_files {
    struct text_numbering paths;
    ARRAY(struct program_index) indexes;
};

/* Returns whether any file was new. */
bool mapped_files_update(struct mapped_files *files, struct unwinder *unwinder, int tid);
void mapped_files_free(struct mapped_files *files);

#endif
