/* Leaks a known number of objects of each kind, beside others that are freed in every way. */
#include "said.h"

static int value;
static volatile int sink;

APART static void leak_communicators(void)
{
    MPI_Comm copy;
    for (int i = 0; i < 3; i++)
        sink = MPI_Comm_dup(WORLD, &copy); /* communicator */
}

APART static void leak_groups(void)
{
    MPI_Group world, first;
    MPI_Comm_group(WORLD, &world);
    for (int i = 0; i < 4; i++)
        MPI_Group_incl(world, 1, (int[]){0}, &first); /* group */
    sink = MPI_Group_free(&world);
}

/* Of ten made at one site, every other one is freed. */
APART static void leak_datatypes(void)
{
    for (int i = 0; i < 10; i++) {
        MPI_Datatype type;
        MPI_Type_vector(2, 1, 2 + i, MPI_INT, &type); /* datatype */
        MPI_Type_commit(&type);
        if (i % 2)
            MPI_Type_free(&type);
    }
}

/* MPI may give all brief sends one handle, since they are complete at once. */
APART static void leak_requests(void)
{
    MPI_Request request;
    for (int i = 0; i < 6; i++) {
        MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, WORLD, &request); /* request */
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

APART static void leak_a_window(void)
{
    MPI_Win window;
    void *base;
    sink = MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, WORLD, &base, &window); /* window */
}

APART static void leak_a_file(void)
{
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY;
    sink = MPI_File_open(WORLD, "leaked", mode, MPI_INFO_NULL, &file); /* file */
}

static MPI_Comm private_copy;
static MPI_Datatype private_type;

static int close_library(MPI_Comm communicator, int key, void *attribute, void *state)
{
    fprintf(said, "closed\n");
    MPI_Type_free(&private_type);
    return MPI_Comm_free(&private_copy);
}

/* As PETSc and HDF5 do, this frees its objects when MPI_Finalize deletes an attribute. */
APART static void open_library(void)
{
    int key;
    MPI_Comm_dup(WORLD, &private_copy);
    MPI_Type_contiguous(3, MPI_INT, &private_type);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_library, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    sink = MPI_Comm_free_keyval(&key);
}

APART static void make_nothing(void)
{
    MPI_Comm none;
    MPI_Group world, empty;
    MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &none);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_difference(world, world, &empty);
    CHECK(none == MPI_COMM_NULL && empty == MPI_GROUP_EMPTY);
    sink = MPI_Group_free(&world);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    join_world();
    open_library();
    make_nothing();
    leak_communicators();
    leak_groups();
    leak_datatypes();
    leak_requests();
    leak_a_window();
    leak_a_file();
    return MPI_Finalize();
}
