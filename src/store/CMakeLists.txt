add_library(hookline_store STATIC
  image.c orders.c outcome.c record_reader.c run_folder.c run_notice.c thread_numbers.c
  trace_reader.c)
hookline_tool_code(hookline_store)
target_link_libraries(hookline_store PUBLIC hookline_base hookline_link external::jansson external::zstd)
target_sources(hookline_store PRIVATE node_list.c)
