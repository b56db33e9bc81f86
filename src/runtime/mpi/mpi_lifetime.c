/* Marks the process that is a rank, and sees it give up. These calls need no MPI header: a
 * communicator is an int or a pointer, and either passes through a register unchanged.
 *
 * Both names of each are wrapped, because Open MPI's Fortran bindings call only PMPI_*, and MPICH's
 * a mix. Each forwards to its own name, so another PMPI tool still sees its calls. */
#include <stdint.h>

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/preload/real_symbol.h"

/* MPI_ERR_OTHER in MPICH; an error in any MPI. */
enum { NO_MPI_LIBRARY = 15 };

/* No tail call: floating-point traps are excused beneath these frames. */
#define STUB(name, note, parameters, arguments)                                                    \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        __typeof__(name) *next = real_symbol_search(#name, __builtin_return_address(0));           \
        if (!next)                                                                                 \
            return NO_MPI_LIBRARY;                                                                 \
        note;                                                                                      \
        volatile int result = next arguments;                                                      \
        return result;                                                                             \
    }

#define STUBS(name, note, parameters, arguments)                                                   \
    STUB(MPI_##name, note, parameters, arguments)                                                  \
    STUB(PMPI_##name, note, parameters, arguments)

STUBS(Init, hookline_internal_set_flag(PROCESS_MPI_STARTED), (int *argc, char ***argv),
      (argc, argv))
STUBS(Init_thread, hookline_internal_set_flag(PROCESS_MPI_STARTED),
      (int *argc, char ***argv, int required, int *provided), (argc, argv, required, provided))
STUBS(Finalize, hookline_internal_set_flag(PROCESS_MPI_FINALIZED), (void), ())
STUBS(Abort, hookline_internal_mpi_abort(code), (uintptr_t communicator, int code),
      (communicator, code))
