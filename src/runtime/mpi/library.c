#include "runtime/mpi/library.h"

#include <stdatomic.h>

#include "runtime/core/export.h"

struct mpi_library mpi_library;

/* For `hookline doctor`. */
EXPORT bool hookline_internal_mpi_is_known(void)
{
    return mpi_library.known;
}

static struct arrival read_open_mpi_status(const void *status)
{
    const struct {
        int source, tag, error, cancelled;
        size_t bytes;
    } *fields = status;
    return (struct arrival){fields->bytes, fields->source, fields->tag, fields->cancelled};
}

static struct arrival read_mpich_status(const void *status)
{
    const struct {
        uint32_t low_bytes, high_bytes_and_cancelled;
        int source, tag;
    } *fields = status;
    return (struct arrival){(uint64_t)(fields->high_bytes_and_cancelled >> 1) << 32 |
                                fields->low_bytes,
                            fields->source, fields->tag, fields->high_bytes_and_cancelled & 1};
}

/* Intel MPI, MVAPICH and Cray MPICH share MPICH's interface; HPC-X and Spectrum MPI Open MPI's. */
static const struct {
    struct mpi_interface interface;
    struct arrival (*read_status)(const void *status);
} families[] = {
    {{.mark = "ompi_mpi_comm_world",
      .handle_bytes = 8,
      .status_bytes = 24,
      .any_source = -1,
      .no_process = -2,
      .in_place = 1,
      .ignored_status = 0,
      .predefined = {[WORLD] = {"ompi_mpi_comm_world", 0},
                     [NULL_COMMUNICATOR] = {"ompi_mpi_comm_null", 0},
                     [EMPTY_GROUP] = {"ompi_mpi_group_empty", 0},
                     [NO_OPERATION] = {"ompi_mpi_op_no_op", 0}},
      .cartesian = 1,
      .graph = 2},
     read_open_mpi_status},
    {{.mark = "MPIR_Dup_fn",
      .handle_bytes = 4,
      .status_bytes = 20,
      .any_source = -2,
      .no_process = -1,
      .in_place = (word)-1,
      .ignored_status = 1,
      .predefined = {[WORLD] = {NULL, 0x44000000},
                     [NULL_COMMUNICATOR] = {NULL, 0x04000000},
                     [EMPTY_GROUP] = {NULL, 0x48000000},
                     [NO_OPERATION] = {NULL, 0x5800000e}},
      .cartesian = 2,
      .graph = 1},
     read_mpich_status},
};

static const char *const query_names[QUERY_COUNT] = {
    [QUERY_COMM_GROUP] = "PMPI_Comm_group",
    [QUERY_COMM_REMOTE_GROUP] = "PMPI_Comm_remote_group",
    [QUERY_COMM_TEST_INTER] = "PMPI_Comm_test_inter",
    [QUERY_WIN_GROUP] = "PMPI_Win_get_group",
    [QUERY_FILE_GROUP] = "PMPI_File_get_group",
    [QUERY_GROUP_SIZE] = "PMPI_Group_size",
    [QUERY_GROUP_RANK] = "PMPI_Group_rank",
    [QUERY_GROUP_TRANSLATE] = "PMPI_Group_translate_ranks",
    [QUERY_GROUP_FREE] = "PMPI_Group_free",
    [QUERY_SESSION_GROUP] = "PMPI_Group_from_session_pset",
    [QUERY_TYPE_SIZE] = "PMPI_Type_size_x",
    [QUERY_THREAD_LEVEL] = "PMPI_Query_thread",
    [QUERY_TOPOLOGY] = "PMPI_Topo_test",
    [QUERY_DIMENSIONS] = "PMPI_Cartdim_get",
    [QUERY_GRAPH_NEIGHBOURS] = "PMPI_Graph_neighbors_count",
    [QUERY_DISTRIBUTED_NEIGHBOURS] = "PMPI_Dist_graph_neighbors_count",
};

/* A library that translates between interfaces has the real one, and its mark, beneath it. */
static bool defines(void *library, const Dl_info *module, const char *name)
{
    Dl_info home;
    void *symbol = dlsym(library, name);
    return symbol && dladdr(symbol, &home) && home.dli_fbase == module->dli_fbase;
}

/* A program may hold its own copy of a library's variable, which is then the one in use. */
static word address_of(void *library, const char *name)
{
    void *global = dlsym(RTLD_DEFAULT, name);
    return (word)(global ? global : dlsym(library, name));
}

static void adopt(void *library, size_t family)
{
    const struct mpi_interface *interface = &families[family].interface;
    mpi_library.interface = *interface;
    mpi_library.read_status = families[family].read_status;
    for (int i = 0; i < PREDEFINED_COUNT; i++)
        mpi_library.predefined[i] = interface->predefined[i].symbol
                                        ? address_of(library, interface->predefined[i].symbol)
                                        : interface->predefined[i].value;
    for (int i = 0; i < QUERY_COUNT; i++)
        mpi_library.queries[i] = (__typeof__(*mpi_library.queries))dlsym(library, query_names[i]);
    __atomic_store_n(&mpi_library.known, true, __ATOMIC_RELEASE);
}

EXPORT void hookline_internal_mpi_identify(const void *anchor)
{
    static atomic_bool tried;
    Dl_info module;
    if (atomic_exchange(&tried, true) || !anchor || !dladdr(anchor, &module))
        return;
    mpi_library.path = module.dli_fname;
    void *library = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; library && !mpi_library.known && i < sizeof families / sizeof *families; i++)
        if (defines(library, &module, families[i].interface.mark))
            adopt(library, i);
    dlerror(); /* the failed lookups are not the program's */
}
