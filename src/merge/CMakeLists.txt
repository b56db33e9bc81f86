add_library(hookline_merge STATIC cast.c contexts.c database.c ending_rows.c image_costs.c merge.c mpi_costs.c
                                  mpi_rows.c naming.c process_rows.c translation.c)
hookline_tool_code(hookline_merge)
target_sources(hookline_merge PRIVATE io_rows.c)
target_link_libraries(hookline_merge PUBLIC hookline_analysis hookline_endings external::sqlite)
target_sources(hookline_merge PRIVATE handovers.c region_contexts.c stack_contexts.c sync_costs.c wait_blame.c)
target_link_libraries(hookline_merge PUBLIC hookline_profile)
