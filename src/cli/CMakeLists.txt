add_executable(hookline_command
  attach.c debug.c export.c html.c instrument.c main.c merge.c options.c pause.c printer.c report.c
  run.c run_lookup.c stacks.c top.c watchdog.c)
hookline_tool_code(hookline_command)
set_target_properties(hookline_command PROPERTIES OUTPUT_NAME hookline
                                                  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(hookline_command PRIVATE hookline_keeper hookline_live hookline_merge hookline_run
                                               hookline_views)
target_link_libraries(hookline_command PRIVATE hookline_attach)
target_link_libraries(hookline_command PRIVATE hookline_instrument)
target_link_libraries(hookline_command PRIVATE hookline_html)
target_sources(hookline_command PRIVATE doctor.c)
target_link_libraries(hookline_command PRIVATE hookline_doctor)
target_sources(hookline_command PRIVATE scaling.c)
target_link_libraries(hookline_command PRIVATE hookline_scaling)
target_sources(hookline_command PRIVATE diff.c)
target_link_libraries(hookline_command PRIVATE hookline_compare)
target_sources(hookline_command PRIVATE import.c)
target_link_libraries(hookline_command PRIVATE hookline_import)
