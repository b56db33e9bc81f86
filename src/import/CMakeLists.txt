add_library(hookline_import STATIC
  builder.c call_graph.c callgrind.c callgrind_names.c callgrind_part.c callgrind_totals.c drhook.c
  drhook_paths.c drhook_table.c formats.c gmon.c gmon_file.c gmon_program.c gmon_shares.c
  graph_flow.c graph_store.c graph_tree.c input.c ranks.c writer.c)
hookline_tool_code(hookline_import)
target_link_libraries(hookline_import PUBLIC hookline_merge PRIVATE external::dw external::elf)
