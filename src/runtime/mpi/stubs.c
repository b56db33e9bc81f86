/* Both names of each function are wrapped, because Open MPI's Fortran bindings call only PMPI_*,
 * and MPICH's a mix. Each forwards to its own name, so another PMPI tool still sees its calls. */
#include <errno.h>

#include "runtime/core/export.h"
#include "runtime/mpi/function.h"
#include "runtime/preload/real_symbol.h"

/* MPI_ERR_OTHER in MPICH; an error in any MPI. */
enum { NO_SUCH_FUNCTION = 15 };

/* Scripts hide the program at launch, and Python loads MPI later, so each name is looked up at its
 * first call. Threads that do so at once write the same. */
static __attribute__((noinline, cold)) bool bind(struct mpi_binding *binding, const char *name,
                                                 const struct mpi_function *function,
                                                 const void *caller)
{
    int saved_errno = errno;
    void *real = real_symbol_pinned(name, caller);
    if (real) {
        hookline_internal_mpi_identify(real_symbol_search("PMPI_Comm_rank", caller));
        for (uint8_t i = 0; function->signature[i]; i++)
            if (function->signature[i] != '.')
                binding->position[function->signature[i] % sizeof binding->position] = i + 1;
        binding->function = function;
        binding->real = (mpi_entry *)real;
    }
    errno = saved_errno;
    return real;
}

/* No tail call: tracebacks name this frame, and floating-point traps are excused beneath it. */
#define STUB(name, function)                                                                       \
    EXPORT int name(word a, word b, word c, word d, word e, word f, word g, word h, word i,        \
                    word j, word k, word l, word m)                                                \
    {                                                                                              \
        static struct mpi_binding binding;                                                         \
        word words[] = {0, a, b, c, d, e, f, g, h, i, j, k, l, m};                                 \
        if (!binding.real && !bind(&binding, #name, &(function), __builtin_return_address(0)))     \
            return NO_SUCH_FUNCTION;                                                               \
        struct call_site caller = CALL_SITE_OF_THIS_FUNCTION;                                      \
        return hookline_internal_mpi_call(&binding, words, caller.return_address, caller.sp,       \
                                          caller.frame_pointer);                                   \
    }

#define FUNCTION(name, family, signature, traits)                                                  \
    static const struct mpi_function function_##name = {"MPI_" #name, signature, FAMILY_##family,  \
                                                        traits};                                   \
    STUB(MPI_##name, function_##name)                                                              \
    STUB(PMPI_##name, function_##name)

#include "runtime/mpi/functions.h"
