add_library(hookline_keeper STATIC
  assistant.c blocked.c crowding.c deaths.c drhook_files.c holding.c idle_cores.c job_log.c keeper.c
  memory_groups.c obeying.c pausing.c records.c requests.c resident.c resident_history.c stalls.c
  stillness.c summaries.c tracebacks.c tracing.c watched.c)
target_sources(hookline_keeper PRIVATE backstop.c claiming.c errands.c losses.c saving.c trace_file.c)
hookline_tool_code(hookline_keeper)
target_link_libraries(hookline_keeper PUBLIC hookline_endings hookline_exchange hookline_hangs hookline_link pthread)
