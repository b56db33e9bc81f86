add_library(hookline_scaling STATIC
  core_time.c document.c losses.c routine_times.c series.c text.c verdict.c warnings.c)
hookline_tool_code(hookline_scaling)
target_link_libraries(hookline_scaling PUBLIC hookline_views)
