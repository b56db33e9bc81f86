add_library(hookline_exchange STATIC
  drhook.c drhook_export.c drhook_memory.c drhook_sources.c exporter.c gmon.c gmon_export.c oft.c
  oft_export.c)
hookline_tool_code(hookline_exchange)
target_link_libraries(hookline_exchange PUBLIC hookline_store hookline_views)
