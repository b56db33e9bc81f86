#include "model.h"

#include <dlfcn.h>
#include <err.h>
#include <sys/stat.h>

static void find_module(struct model *model, int number, const void *inside)
{
    Dl_info found;
    struct stat status;
    if (!dladdr(inside, &found) || stat(found.dli_fname, &status) != 0)
        errx(1, "cannot find module %d", number);
    model->paths[number] = found.dli_fname;
    model->bases[number] = (uintptr_t)found.dli_fbase;
    model->identities[number] =
        (struct module_identity){.file_bytes = (uint64_t)status.st_size,
                                 .modified_ns = (uint64_t)status.st_mtim.tv_sec * NS_PER_S +
                                                (uint64_t)status.st_mtim.tv_nsec};
}

void model_find_modules(struct model *model)
{
    find_module(model, MODULE_SOLVER, (const void *)model_kernels[0]);
    find_module(model, MODULE_LIBC, dlsym(RTLD_NEXT, "getpid"));
}

uint64_t model_draw(const struct rank *rank, uint64_t subject, uint64_t limit)
{
    return hash_word(hash_word(hash_word(1, (uint64_t)rank->number), subject), 0) % limit;
}

struct rank model_rank(const struct model *model, int number)
{
    struct rank rank = {.model = model, .number = number};
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++)
        rank.work_ns[phase] = 55 * NS_PER_MS + model_draw(&rank, phase, 10 * NS_PER_MS);
    return rank;
}

uint64_t model_frame(const struct model *model, model_routine *routine, unsigned offset)
{
    return frame_make(MODULE_SOLVER, (uintptr_t)routine - model->bases[MODULE_SOLVER] + offset);
}

uint64_t model_libc_frame(const struct model *model, const char *function)
{
    return frame_make(MODULE_LIBC,
                      (uintptr_t)dlsym(RTLD_NEXT, function) - model->bases[MODULE_LIBC] + 1);
}

uint64_t model_arrival_ns(const struct rank *rank, unsigned phase)
{
    return rank->number == rank->model->late_rank ? LATE_ARRIVAL_NS
                                                  : EXCHANGE_NS + rank->work_ns[phase];
}

uint64_t model_next_instant(const struct model *model, uint64_t ticks)
{
    return span_next_instant(START_EPOCH_NS + ticks, model->level) - START_EPOCH_NS;
}
