/* Marks the process that is a rank. These calls need no MPI header: a communicator is an int or a
 * pointer, and either passes through a register unchanged.
 *
 * Both names of each are wrapped, because Open MPI's Fortran bindings call only PMPI_*, and MPICH's
 * a mix. Each forwards to its own name, so another PMPI tool still sees its calls. */
#include <stdint.h>

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/mpi/mpi_symbol.h"

/* MPI_ERR_OTHER in MPICH; an error in any MPI. */
enum { NO_MPI_LIBRARY = 15 };

#define STUB(name, flag, parameters, arguments)                                                    \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        __typeof__(name) *next = mpi_symbol_find(#name);                                           \
        if (!next)                                                                                 \
            return NO_MPI_LIBRARY;                                                                 \
        hookline_internal_set_flag(flag);                                                          \
        return next arguments;                                                                     \
    }

#define STUBS(name, flag, parameters, arguments)                                                   \
    STUB(MPI_##name, flag, parameters, arguments)                                                  \
    STUB(PMPI_##name, flag, parameters, arguments)

STUBS(Init, PROCESS_MPI_STARTED, (int *argc, char ***argv), (argc, argv))
STUBS(Init_thread, PROCESS_MPI_STARTED, (int *argc, char ***argv, int required, int *provided),
      (argc, argv, required, provided))
STUBS(Finalize, PROCESS_MPI_FINALIZED, (void), ())
STUBS(Abort, PROCESS_MPI_ABORTED, (uintptr_t communicator, int code), (communicator, code))
