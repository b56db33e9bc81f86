add_executable(hookline_command export.c main.c merge.c options.c printer.c report.c run.c
                                run_lookup.c watchdog.c pause.c)
target_sources(hookline_command PRIVATE stacks.c top.c)
hookline_tool_code(hookline_command)
set_target_properties(hookline_command PROPERTIES OUTPUT_NAME hookline
                                                  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(hookline_command PRIVATE hookline_keeper hookline_live hookline_merge hookline_run
                                               hookline_views)
