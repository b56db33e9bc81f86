add_library(hookline_merge STATIC
  call_rows.c cast.c contexts.c database.c ending_rows.c event_costs.c footprints.c handovers.c
  heap_costs.c hooked_costs.c image_costs.c io_rows.c kept_source.c listing_rows.c merge.c
  mpi_costs.c mpi_rows.c name_patterns.c naming.c process_rows.c region_contexts.c stack_contexts.c
  sync_costs.c trace_rows.c traced_events.c translation.c wait_blame.c)
target_sources(hookline_merge PRIVATE
  batch.c channel.c context_join.c crew.c digest.c dispatch.c parcel.c posts.c read_process.c
  overhead_rows.c worker.c)
hookline_tool_code(hookline_merge)
target_link_libraries(hookline_merge PUBLIC hookline_analysis hookline_hangs external::sqlite)
target_link_libraries(hookline_merge PUBLIC hookline_profile)
target_sources(hookline_merge PRIVATE absent_nodes.c sql_by_rank.c sql_schema.c sql_views.c)
target_link_libraries(hookline_merge PUBLIC hookline_views)
