add_library(hookline_merge STATIC cast.c contexts.c database.c ending_rows.c image_costs.c merge.c naming.c
                                  process_rows.c)
hookline_tool_code(hookline_merge)
target_link_libraries(hookline_merge PUBLIC hookline_endings external::sqlite)
