/* MPICH and its relatives ask their launcher to kill the job, which it does at once. That request
 * is all there is to see of a fatal MPI error, and of MPI_Abort in a program that is only linked.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/endings/endings.h"

INTERPOSED(write)

static int launcher_descriptor = -1;

void launcher_abort_install(void)
{
    const char *text = getenv("PMI_FD");
    launcher_descriptor = text ? (int)strtol(text, NULL, 10) : -1;
}

static __attribute__((noinline)) void look_for_abort(const char *request, size_t bytes)
{
    static const char opening[] = "cmd=abort exitcode=";
    char code[16] = "";
    if (bytes < sizeof opening || memcmp(request, opening, sizeof opening - 1) != 0)
        return;
    bytes -= sizeof opening - 1;
    memcpy(code, request + sizeof opening - 1, bytes < sizeof code ? bytes : sizeof code - 1);
    hookline_internal_mpi_abort((int)strtol(code, NULL, 10));
}

EXPORT ssize_t write(int descriptor, const void *data, size_t bytes)
{
    if (descriptor == launcher_descriptor && descriptor >= 0 && data)
        look_for_abort(data, bytes);
    return next_write()(descriptor, data, bytes);
}
