/* Prints what Hookline must know of the MPI library that this is compiled with, for
 * `hookline-site mpi`. It does not start MPI, so it needs no launcher. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STATUS_BYTES = 64, MOST_VERSION_BYTES = 200 };

static void require(int condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "Hookline cannot record this MPI: %s.\n", otherwise);
        exit(1);
    }
}

static void print_number(const char *key, long number)
{
    printf("%s = %ld\n", key, number);
}

/* An address changes from run to run, so it goes by its symbol. */
static void print_constant(const char *key, uintptr_t value)
{
    Dl_info place;
    if (dladdr((void *)value, &place)) {
        require(place.dli_sname && (uintptr_t)place.dli_saddr == value, "a constant has no symbol");
        printf("%s = &%s\n", key, place.dli_sname);
    } else {
        require(value <= UINT32_MAX || (intptr_t)value < 0, "a constant is made at run time");
        print_number(key, (long)value);
    }
}

#define PRINT_HANDLE(key, handle)                                                                  \
    print_constant(key, sizeof(MPI_Comm) == 4 ? (uint32_t)(uintptr_t)(handle) : (uintptr_t)(handle))

static void print_identity(void)
{
    Dl_info library;
    require(dladdr(dlsym(RTLD_NEXT, "PMPI_Comm_rank"), &library), "it is not a shared library");
    const char *slash = strrchr(library.dli_fname, '/');
    printf("library = %s\n", slash ? slash + 1 : library.dli_fname);

    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    printf("version = %.*s\n", MOST_VERSION_BYTES, strtok(version, "\r\n") ? version : "");
}

int main(void)
{
    size_t handle = sizeof(MPI_Comm);
    require((handle == 4 || handle == 8) && sizeof(MPI_Request) == handle &&
                sizeof(MPI_Datatype) == handle && sizeof(MPI_Group) == handle &&
                sizeof(MPI_Op) == handle && sizeof(MPI_Win) == handle,
            "its handles differ in size");
    require(sizeof(MPI_File) == sizeof(void *), "its file handle is no pointer");
    require(sizeof(MPI_Status) <= MOST_STATUS_BYTES, "its status is too large");
    const MPI_Status *ignored = MPI_STATUS_IGNORE;
    require(ignored == MPI_STATUSES_IGNORE, "MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE differ");
    const int special[] = {MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_PROC_NULL, MPI_ROOT, MPI_UNDEFINED};
    for (size_t i = 0; i < sizeof special / sizeof *special; i++)
        require(special[i] < 0, "a special rank or tag is not negative");

    print_identity();
    print_number("handle_bytes", (long)handle);
    print_number("status_bytes", sizeof(MPI_Status));
    print_number("source_offset", offsetof(MPI_Status, MPI_SOURCE));
    print_number("tag_offset", offsetof(MPI_Status, MPI_TAG));
    print_number("MPI_ANY_SOURCE", MPI_ANY_SOURCE);
    print_number("MPI_PROC_NULL", MPI_PROC_NULL);
    print_number("MPI_CART", MPI_CART);
    print_number("MPI_GRAPH", MPI_GRAPH);
    print_number("MPI_THREAD_MULTIPLE", MPI_THREAD_MULTIPLE);
    print_constant("MPI_IN_PLACE", (uintptr_t)MPI_IN_PLACE);
    print_constant("MPI_STATUS_IGNORE", (uintptr_t)MPI_STATUS_IGNORE);
    PRINT_HANDLE("MPI_COMM_WORLD", MPI_COMM_WORLD);
    PRINT_HANDLE("MPI_COMM_NULL", MPI_COMM_NULL);
    PRINT_HANDLE("MPI_GROUP_EMPTY", MPI_GROUP_EMPTY);
    PRINT_HANDLE("MPI_NO_OP", MPI_NO_OP);
    PRINT_HANDLE("MPI_BYTE", MPI_BYTE);
    return 0;
}
