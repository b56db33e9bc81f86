/* The MPI functions that are recorded: FUNCTION(name, family, signature, traits), in the terms of
 * function.h. Local queries, such as MPI_Comm_rank, are left alone. */

#ifndef FUNCTION
#define FUNCTION(name, family, signature, traits)
#endif

/* MPI 4 adds a form with large counts to most. */
#define COUNTED(name, family, signature, traits)                                                   \
    FUNCTION(name, family, signature, traits)                                                      \
    FUNCTION(name##_c, family, signature, (traits) | LARGE_COUNTS)

#define SEND(name, immediate)                                                                      \
    COUNTED(name, MESSAGE, "bntdgc", 0)                                                            \
    COUNTED(immediate, MESSAGE, "bntdgcQ", 0)                                                      \
    COUNTED(name##_init, MESSAGE, "bntdgcQ", PERSISTENT)

#define TOGETHER(name, immediate, signature, traits)                                               \
    COUNTED(name, COLLECTIVE, signature, traits)                                                   \
    COUNTED(immediate, COLLECTIVE, signature "Q", traits)                                          \
    COUNTED(name##_init, COLLECTIVE, signature ".Q", (traits) | PERSISTENT)

#define ACCESS(name, immediate, signature, traits)                                                 \
    COUNTED(name, ONE_SIDED, signature, traits)                                                    \
    COUNTED(immediate, ONE_SIDED, signature "Q", traits)

/* Only the status of a read says more than the arguments do. */
#define TRANSFERS(verb, status)                                                                    \
    COUNTED(File_##verb, FILE, "fbnt" status, 0)                                                   \
    COUNTED(File_##verb##_at, FILE, "f.bnt" status, 0)                                             \
    COUNTED(File_##verb##_shared, FILE, "fbnt" status, 0)                                          \
    COUNTED(File_##verb##_all, FILE, "fbnt" status, COLLECTIVE)                                    \
    COUNTED(File_##verb##_at_all, FILE, "f.bnt" status, COLLECTIVE)                                \
    COUNTED(File_##verb##_ordered, FILE, "fbnt" status, COLLECTIVE)                                \
    COUNTED(File_i##verb, FILE, "fbntQ", 0)                                                        \
    COUNTED(File_i##verb##_at, FILE, "f.bntQ", 0)                                                  \
    COUNTED(File_i##verb##_shared, FILE, "fbntQ", 0)                                               \
    COUNTED(File_i##verb##_all, FILE, "fbntQ", COLLECTIVE)                                         \
    COUNTED(File_i##verb##_at_all, FILE, "f.bntQ", COLLECTIVE)                                     \
    COUNTED(File_##verb##_all_begin, FILE, "fbnt", COLLECTIVE)                                     \
    COUNTED(File_##verb##_at_all_begin, FILE, "f.bnt", COLLECTIVE)                                 \
    COUNTED(File_##verb##_ordered_begin, FILE, "fbnt", COLLECTIVE)                                 \
    FUNCTION(File_##verb##_all_end, FILE, "f", COLLECTIVE)                                         \
    FUNCTION(File_##verb##_at_all_end, FILE, "f", COLLECTIVE)                                      \
    FUNCTION(File_##verb##_ordered_end, FILE, "f", COLLECTIVE)

FUNCTION(Init, INIT, "", 0)
FUNCTION(Init_thread, INIT, "", 0)
FUNCTION(Finalize, FINALIZE, "", 0)
FUNCTION(Session_init, INIT, "..x", SESSION)
FUNCTION(Session_finalize, FINALIZE, "X", SESSION)
FUNCTION(Abort, ABORT, ".n", 0)

SEND(Send, Isend)
SEND(Bsend, Ibsend)
SEND(Rsend, Irsend)
SEND(Ssend, Issend)
COUNTED(Recv, MESSAGE, "bntshcS", 0)
COUNTED(Irecv, MESSAGE, "bntshcQ", 0)
COUNTED(Recv_init, MESSAGE, "bntshcQ", PERSISTENT)
COUNTED(Sendrecv, MESSAGE, "bntdgBmushcS", 0)
COUNTED(Isendrecv, MESSAGE, "bntdgBmushcQ", 0)
COUNTED(Sendrecv_replace, MESSAGE, "bntdgshcS", 0)
COUNTED(Isendrecv_replace, MESSAGE, "bntdgshcQ", 0)
FUNCTION(Probe, MESSAGE, "shcS", ONLY_LOOKS)
FUNCTION(Iprobe, MESSAGE, "shcFS", ONLY_LOOKS | POLLS)
FUNCTION(Mprobe, MESSAGE, "shcxS", ONLY_LOOKS | OBJECT_MESSAGE)
FUNCTION(Improbe, MESSAGE, "shcFxS", ONLY_LOOKS | POLLS | OBJECT_MESSAGE)
COUNTED(Mrecv, MESSAGE, "bntXS", OBJECT_MESSAGE)
COUNTED(Imrecv, MESSAGE, "bntXQ", OBJECT_MESSAGE)
FUNCTION(Psend_init, MESSAGE, "bpntdgc.Q", PERSISTENT | LARGE_COUNTS)
FUNCTION(Precv_init, MESSAGE, "bpntshc.Q", PERSISTENT | LARGE_COUNTS)
FUNCTION(Pready, LOCAL, "", 0)
FUNCTION(Pready_list, LOCAL, "", 0)
FUNCTION(Pready_range, LOCAL, "", 0)
FUNCTION(Parrived, COMPLETION, "q.F", ONLY_LOOKS | POLLS)
COUNTED(Buffer_attach, LOCAL, "", 0)
COUNTED(Buffer_detach, OTHER, "", 0)

FUNCTION(Start, START, "q", 0)
FUNCTION(Startall, START, "nq", 0)
FUNCTION(Wait, COMPLETION, "qS", 0)
FUNCTION(Waitall, COMPLETION, "nqZ", 0)
FUNCTION(Waitany, COMPLETION, "nqiS", 0)
FUNCTION(Waitsome, COMPLETION, "nqoIZ", 0)
FUNCTION(Test, COMPLETION, "qFS", POLLS)
FUNCTION(Testall, COMPLETION, "nqFZ", POLLS)
FUNCTION(Testany, COMPLETION, "nqiFS", POLLS)
FUNCTION(Testsome, COMPLETION, "nqoIZ", POLLS)
FUNCTION(Request_get_status, COMPLETION, "qF", ONLY_LOOKS | POLLS)
FUNCTION(Request_free, LOCAL, "X", OBJECT_REQUEST)
FUNCTION(Cancel, LOCAL, "", 0)
FUNCTION(Grequest_start, OTHER, "....Q", 0)
FUNCTION(Grequest_complete, LOCAL, "", 0)

FUNCTION(Barrier, COLLECTIVE, "c", MEETS)
FUNCTION(Ibarrier, COLLECTIVE, "cQ", 0)
FUNCTION(Barrier_init, COLLECTIVE, "c.Q", PERSISTENT)
TOGETHER(Bcast, Ibcast, "bntrc", SPREADS)
TOGETHER(Reduce, Ireduce, "..nt.rc", 0)
TOGETHER(Allreduce, Iallreduce, "..nt.c", MEETS)
TOGETHER(Scan, Iscan, "..nt.c", 0)
TOGETHER(Exscan, Iexscan, "..nt.c", 0)
TOGETHER(Reduce_scatter, Ireduce_scatter, "..NtOc", TO_EACH)
TOGETHER(Reduce_scatter_block, Ireduce_scatter_block, "..ntOc", TO_EACH | MEETS)
TOGETHER(Gather, Igather, "bntBmurc", GATHERS)
TOGETHER(Gatherv, Igatherv, "bntBM.urc", GATHERS)
TOGETHER(Allgather, Iallgather, "bntBmuc", GATHERS | MEETS)
TOGETHER(Allgatherv, Iallgatherv, "bntBM.uc", GATHERS)
TOGETHER(Scatter, Iscatter, "bntBmurc", SCATTERS | SPREADS)
TOGETHER(Scatterv, Iscatterv, "bN.tBmurc", SCATTERS | SPREADS)
TOGETHER(Alltoall, Ialltoall, "bntBmuc", TO_EACH | MEETS)
TOGETHER(Alltoallv, Ialltoallv, "bN.tBM.uc", TO_EACH)
TOGETHER(Alltoallw, Ialltoallw, "bN.TBM.Uc", TO_EACH)
TOGETHER(Neighbor_allgather, Ineighbor_allgather, ".nt...c", NEIGHBOURS)
TOGETHER(Neighbor_allgatherv, Ineighbor_allgatherv, ".nt....c", NEIGHBOURS)
TOGETHER(Neighbor_alltoall, Ineighbor_alltoall, ".nt...c", NEIGHBOURS | TO_EACH)
TOGETHER(Neighbor_alltoallv, Ineighbor_alltoallv, ".N.t....c", NEIGHBOURS | TO_EACH)
TOGETHER(Neighbor_alltoallw, Ineighbor_alltoallw, ".N.T....c", NEIGHBOURS | TO_EACH)

FUNCTION(Comm_dup, COLLECTIVE, "cx", OBJECT_COMMUNICATOR)
FUNCTION(Comm_dup_with_info, COLLECTIVE, "c.x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_idup, COLLECTIVE, "cxQ", OBJECT_COMMUNICATOR)
FUNCTION(Comm_idup_with_info, COLLECTIVE, "c.xQ", OBJECT_COMMUNICATOR)
FUNCTION(Comm_create, COLLECTIVE, "c.x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_split, COLLECTIVE, "c..x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_split_type, COLLECTIVE, "c...x", OBJECT_COMMUNICATOR)
FUNCTION(Cart_create, COLLECTIVE, "c....x", OBJECT_COMMUNICATOR)
FUNCTION(Cart_sub, COLLECTIVE, "c.x", OBJECT_COMMUNICATOR)
FUNCTION(Graph_create, COLLECTIVE, "c....x", OBJECT_COMMUNICATOR)
FUNCTION(Dist_graph_create, COLLECTIVE, "c.......x", OBJECT_COMMUNICATOR)
FUNCTION(Dist_graph_create_adjacent, COLLECTIVE, "c........x", OBJECT_COMMUNICATOR)
FUNCTION(Intercomm_merge, COLLECTIVE, "c.x", OBJECT_COMMUNICATOR)
FUNCTION(Intercomm_create, OTHER, ".....x", OBJECT_COMMUNICATOR)
FUNCTION(Intercomm_create_from_groups, OTHER, ".......x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_create_group, OTHER, "...x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_create_from_group, OTHER, "....x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_accept, OTHER, "....x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_connect, OTHER, "....x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_join, OTHER, ".x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_spawn, OTHER, "......x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_spawn_multiple, OTHER, ".......x", OBJECT_COMMUNICATOR)
FUNCTION(Comm_set_info, OTHER, "", 0)
FUNCTION(Comm_disconnect, COLLECTIVE, "X", OBJECT_COMMUNICATOR)
FUNCTION(Comm_free, LOCAL, "X", OBJECT_COMMUNICATOR)

FUNCTION(Comm_group, LOCAL, ".x", OBJECT_GROUP)
FUNCTION(Comm_remote_group, LOCAL, ".x", OBJECT_GROUP)
FUNCTION(Win_get_group, LOCAL, ".x", OBJECT_GROUP)
FUNCTION(File_get_group, LOCAL, ".x", OBJECT_GROUP)
FUNCTION(Group_from_session_pset, LOCAL, "..x", OBJECT_GROUP)
FUNCTION(Group_union, LOCAL, "..x", OBJECT_GROUP)
FUNCTION(Group_intersection, LOCAL, "..x", OBJECT_GROUP)
FUNCTION(Group_difference, LOCAL, "..x", OBJECT_GROUP)
FUNCTION(Group_incl, LOCAL, "...x", OBJECT_GROUP)
FUNCTION(Group_excl, LOCAL, "...x", OBJECT_GROUP)
FUNCTION(Group_range_incl, LOCAL, "...x", OBJECT_GROUP)
FUNCTION(Group_range_excl, LOCAL, "...x", OBJECT_GROUP)
FUNCTION(Group_free, LOCAL, "X", OBJECT_GROUP)

COUNTED(Type_contiguous, LOCAL, "..x", OBJECT_DATATYPE)
COUNTED(Type_vector, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_indexed, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_create_hvector, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_create_hindexed, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_create_indexed_block, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_create_hindexed_block, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_create_struct, LOCAL, "....x", OBJECT_DATATYPE)
COUNTED(Type_create_subarray, LOCAL, "......x", OBJECT_DATATYPE)
COUNTED(Type_create_darray, LOCAL, ".........x", OBJECT_DATATYPE)
COUNTED(Type_create_resized, LOCAL, "...x", OBJECT_DATATYPE)
FUNCTION(Type_hvector, LOCAL, "....x", OBJECT_DATATYPE)
FUNCTION(Type_hindexed, LOCAL, "....x", OBJECT_DATATYPE)
FUNCTION(Type_struct, LOCAL, "....x", OBJECT_DATATYPE)
FUNCTION(Type_dup, LOCAL, ".x", OBJECT_DATATYPE)
FUNCTION(Type_commit, LOCAL, "", 0)
FUNCTION(Type_free, LOCAL, "X", OBJECT_DATATYPE)
COUNTED(Pack, LOCAL, "", 0)
COUNTED(Unpack, LOCAL, "", 0)
COUNTED(Reduce_local, LOCAL, "", 0)

COUNTED(Win_create, COLLECTIVE, "....cx", OBJECT_WINDOW)
COUNTED(Win_allocate, COLLECTIVE, "...c.x", OBJECT_WINDOW)
COUNTED(Win_allocate_shared, COLLECTIVE, "...c.x", OBJECT_WINDOW)
FUNCTION(Win_create_dynamic, COLLECTIVE, ".cx", OBJECT_WINDOW)
FUNCTION(Win_free, COLLECTIVE, "X", OBJECT_WINDOW)
FUNCTION(Win_attach, LOCAL, "", 0)
FUNCTION(Win_detach, LOCAL, "", 0)
FUNCTION(Win_set_info, OTHER, "", 0)
ACCESS(Put, Rput, "bntd...w", 0)
ACCESS(Get, Rget, "bntd...w", FETCHES)
ACCESS(Accumulate, Raccumulate, "bntd....w", 0)
ACCESS(Get_accumulate, Rget_accumulate, "bntBmud...Ow", FETCHES)
FUNCTION(Fetch_and_op, ONE_SIDED, "bBtd.Ow", FETCHES)
FUNCTION(Compare_and_swap, ONE_SIDED, "b.Btd.w", FETCHES)
FUNCTION(Win_fence, COLLECTIVE, ".w", 0)
FUNCTION(Win_post, COLLECTIVE, "..w", UNNUMBERED)
FUNCTION(Win_start, COLLECTIVE, "..w", UNNUMBERED)
FUNCTION(Win_complete, COLLECTIVE, "w", UNNUMBERED)
FUNCTION(Win_wait, COLLECTIVE, "w", UNNUMBERED)
FUNCTION(Win_test, COLLECTIVE, "wF", UNNUMBERED | POLLS)
FUNCTION(Win_lock, OTHER, ".d.w", 0)
FUNCTION(Win_unlock, OTHER, "dw", 0)
FUNCTION(Win_flush, OTHER, "dw", 0)
FUNCTION(Win_flush_local, OTHER, "dw", 0)
FUNCTION(Win_lock_all, OTHER, "", 0)
FUNCTION(Win_unlock_all, OTHER, "", 0)
FUNCTION(Win_flush_all, OTHER, "", 0)
FUNCTION(Win_flush_local_all, OTHER, "", 0)
FUNCTION(Win_sync, LOCAL, "", 0)

FUNCTION(File_open, COLLECTIVE, "c...x", OBJECT_FILE)
FUNCTION(File_close, COLLECTIVE, "X", OBJECT_FILE)
FUNCTION(File_delete, LOCAL, "", 0)
FUNCTION(File_get_size, LOCAL, "", 0)
FUNCTION(File_seek, LOCAL, "", 0)
FUNCTION(File_seek_shared, COLLECTIVE, "f", 0)
FUNCTION(File_set_size, COLLECTIVE, "f", 0)
FUNCTION(File_preallocate, COLLECTIVE, "f", 0)
FUNCTION(File_set_view, COLLECTIVE, "f", 0)
FUNCTION(File_set_info, COLLECTIVE, "f", 0)
FUNCTION(File_set_atomicity, COLLECTIVE, "f", 0)
FUNCTION(File_sync, COLLECTIVE, "f", 0)
TRANSFERS(read, "S")
TRANSFERS(write, "")
