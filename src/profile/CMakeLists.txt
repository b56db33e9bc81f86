add_library(hookline_profile STATIC module_role.c number_list.c process_data.c profile.c selection.c tally.c
                                    user_place.c)
target_sources(hookline_profile PRIVATE addresses.c)
hookline_tool_code(hookline_profile)
target_link_libraries(hookline_profile PUBLIC hookline_base external::sqlite external::zstd)
target_sources(hookline_profile PRIVATE call_arcs.c heap_owner.c overhead.c user_code.c)
