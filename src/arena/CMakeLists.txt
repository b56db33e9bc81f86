hookline_shared_code(hookline_arena SOURCES arena.c module_list.c mpi_frames.c sample_tree.c stream.c timeline.c
                     sync_frames.c USES hookline_unwind)
