add_library(hookline_keeper STATIC blocked.c job_log.c keeper.c records.c requests.c watched.c)
hookline_tool_code(hookline_keeper)
target_link_libraries(hookline_keeper PUBLIC hookline_link hookline_store)
