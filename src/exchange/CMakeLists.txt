if(NOT TARGET external::z)
  hookline_require(z zlib.h z zlib1g-dev)
endif()

add_library(hookline_exchange STATIC
  callgrind.c drhook.c drhook_export.c drhook_memory.c drhook_sources.c events.c exporter.c folded.c
  gmon.c gmon_export.c line_graph.c oft.c oft_export.c otf2.c perfetto.c pprof.c stacks.c)
hookline_tool_code(hookline_exchange)
target_link_libraries(hookline_exchange PUBLIC hookline_store hookline_views PRIVATE external::z)

option(HOOKLINE_OTF2 "Export OTF2, if it is found" ON)
find_path(HOOKLINE_otf2_INCLUDE otf2/otf2.h)
find_library(HOOKLINE_otf2_LIBRARY NAMES otf2 open-trace-format2)
if(HOOKLINE_OTF2 AND HOOKLINE_otf2_INCLUDE AND HOOKLINE_otf2_LIBRARY)
  file(STRINGS ${HOOKLINE_otf2_INCLUDE}/otf2/OTF2_GeneralDefinitions.h otf2_is_3
    REGEX "define OTF2_VERSION_MAJOR +3")
endif()
if(otf2_is_3)
  get_filename_component(otf2_file ${HOOKLINE_otf2_LIBRARY} REALPATH)
  target_include_directories(hookline_exchange SYSTEM PRIVATE ${HOOKLINE_otf2_INCLUDE})
  target_compile_definitions(hookline_exchange PRIVATE HOOKLINE_OTF2_LIBRARY="${otf2_file}")
else()
  message(STATUS "Without OTF2 3 (Debian: libopen-trace-format2-dev), export has no --to otf2")
endif()
