add_library(hookline_import STATIC
  builder.c drhook.c drhook_paths.c drhook_table.c formats.c input.c ranks.c writer.c)
hookline_tool_code(hookline_import)
target_link_libraries(hookline_import PUBLIC hookline_merge)
