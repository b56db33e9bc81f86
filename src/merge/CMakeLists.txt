add_library(hookline_merge STATIC cast.c contexts.c database.c ending_rows.c image_costs.c merge.c mpi_costs.c
                                  mpi_rows.c naming.c process_rows.c translation.c)
target_sources(hookline_merge PRIVATE footprints.c)
hookline_tool_code(hookline_merge)
target_sources(hookline_merge PRIVATE heap_costs.c)
target_sources(hookline_merge PRIVATE event_costs.c)
target_link_libraries(hookline_merge PUBLIC hookline_analysis hookline_endings external::sqlite)
target_sources(hookline_merge PRIVATE handovers.c region_contexts.c stack_contexts.c sync_costs.c wait_blame.c)
target_link_libraries(hookline_merge PUBLIC hookline_profile)
