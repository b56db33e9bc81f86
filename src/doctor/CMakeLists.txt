add_library(hookline_doctor STATIC
  clock.c findings.c fortran.c kernel.c mpi.c program.c recording.c trials.c)
hookline_tool_code(hookline_doctor)
target_link_libraries(hookline_doctor PUBLIC hookline_run hookline_symbols hookline_views
                                      PRIVATE external::dw rt)
