add_library(hookline_endings STATIC
  call_sites.c cause.c ending.c facts.c signal_cause.c stacks.c)
hookline_tool_code(hookline_endings)
target_link_libraries(hookline_endings PUBLIC hookline_store hookline_symbols hookline_views)
