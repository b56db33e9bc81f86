add_library(hookline_views STATIC
  answer.c attached.c callers.c endings.c function_match.c functions.c headline.c libraries.c lines.c notes.c overall.c
  page.c ranks.c regions.c summary.c table.c table_text.c timers.c traceback.c tree.c tree_outline.c view.c
  findings.c hang.c mpi.c mpi_lists.c mpi_notes.c mpi_totals.c wait_findings.c wait_rows.c waits.c)
target_sources(hookline_views PRIVATE counter_sums.c counters.c fault_findings.c faults.c)
hookline_tool_code(hookline_views)
target_sources(hookline_views PRIVATE gprof.c gprof_cycles.c gprof_graph.c gprof_text.c)
target_sources(hookline_views PRIVATE heap.c heap_rows.c hooks.c hooks_exclusion.c)
target_sources(hookline_views PRIVATE io.c io_findings.c io_uses.c)
target_link_libraries(hookline_views PUBLIC hookline_profile external::jansson)
target_sources(hookline_views PRIVATE openmp.c openmp_sums.c)
target_sources(hookline_views PRIVATE
  growth_stages.c memory.c memory_growth.c resident.c resident_jumps.c shared_cores.c
  thread_stacks.c)
target_sources(hookline_views PRIVATE pause_notes.c)
target_sources(hookline_views PRIVATE call_counts.c)
