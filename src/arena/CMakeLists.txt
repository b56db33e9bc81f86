hookline_shared_code(hookline_arena SOURCES arena.c module_list.c sample_tree.c stream.c
                     USES hookline_unwind)
