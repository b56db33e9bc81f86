add_library(hookline_hangs STATIC
  awaiting.c description.c diagnosis.c links.c posture.c standstill.c suspects.c thread_place.c
  verdict.c wait_graph.c words.c)
hookline_tool_code(hookline_hangs)
target_link_libraries(hookline_hangs PUBLIC hookline_endings)
