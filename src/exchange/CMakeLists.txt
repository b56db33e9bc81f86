add_library(hookline_exchange STATIC drhook.c drhook_memory.c drhook_sources.c oft.c)
target_sources(hookline_exchange PRIVATE drhook_export.c exporter.c gmon.c gmon_export.c oft_export.c)
hookline_tool_code(hookline_exchange)
target_link_libraries(hookline_exchange PUBLIC hookline_store hookline_views)
