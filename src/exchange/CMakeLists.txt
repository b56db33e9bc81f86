if(NOT TARGET external::z)
  hookline_require(z zlib.h z zlib1g-dev)
endif()

add_library(hookline_exchange STATIC
  callgrind.c drhook.c drhook_export.c drhook_memory.c drhook_sources.c exporter.c folded.c gmon.c
  gmon_export.c line_graph.c oft.c oft_export.c pprof.c stacks.c)
hookline_tool_code(hookline_exchange)
target_link_libraries(hookline_exchange PUBLIC hookline_store hookline_views PRIVATE external::z)
