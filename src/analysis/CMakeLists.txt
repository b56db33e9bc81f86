add_library(hookline_analysis STATIC
  clock_offsets.c latecomers.c messages.c mpi_job.c mpi_waits.c sightings.c thinning.c
  wait_sums.c)
hookline_tool_code(hookline_analysis)
target_link_libraries(hookline_analysis PUBLIC hookline_base)
