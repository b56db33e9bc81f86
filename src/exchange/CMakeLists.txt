add_library(hookline_exchange STATIC drhook.c drhook_memory.c drhook_sources.c oft.c)
hookline_tool_code(hookline_exchange)
target_link_libraries(hookline_exchange PUBLIC hookline_store hookline_views)
