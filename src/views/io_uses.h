/* The I/O of the chosen ranks and threads, without what MPI and Hookline do for themselves. */
#ifndef HOOKLINE_VIEWS_IO_USES_H
#define HOOKLINE_VIEWS_IO_USES_H

#include "profile/user_place.h"
#include "views/view.h"

struct io_use {
    struct io_cost cost; /* its name is a number among `names` */
    const struct profile_process *process;
    struct user_place place; /* it has no function if the process did this as it exited */
};

struct io_uses {
    ARRAY(struct io_use) list; /* a process's are together */
    struct text_numbering names;
};

struct io_uses io_uses_gather(const struct report *report);
void io_uses_free(struct io_uses *uses);

static inline enum io_name_kind io_uses_kind(const struct io_uses *uses, uint32_t name)
{
    return (enum io_name_kind)uses->names.texts.items[name][0];
}

/* As the report shows it. The caller frees it. */
char *io_uses_path(const struct io_uses *uses, uint32_t name);

static inline const char *io_use_function(const struct profile *profile, const struct io_use *use)
{
    return use->place.function == NONE ? "(at exit)"
                                       : profile->functions.items[use->place.function].name;
}

static inline bool io_use_moves_bytes(const struct io_use *use)
{
    return use->cost.operation == IO_READ || use->cost.operation == IO_WRITE;
}

#endif
