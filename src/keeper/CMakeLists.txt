add_library(hookline_keeper STATIC 
  blocked.c deaths.c drhook_files.c job_log.c keeper.c memory_groups.c records.c
  assistant.c obeying.c stalls.c stillness.c crowding.c idle_cores.c resident.c resident_history.c
  requests.c summaries.c tracebacks.c watched.c)
target_sources(hookline_keeper PRIVATE pausing.c)
hookline_tool_code(hookline_keeper)
target_link_libraries(hookline_keeper PUBLIC hookline_endings hookline_exchange hookline_hangs hookline_link)
