add_library(hookline_live STATIC rank_search.c running.c)
hookline_tool_code(hookline_live)
target_link_libraries(hookline_live PUBLIC hookline_merge hookline_store)
