add_library(hookline_live STATIC
  activity.c canvas.c cast_hang.c dashboard.c job_stacks.c panels.c rank_search.c rank_state.c
  rank_table.c readings.c running.c snapshot.c stack_tree.c stacks_report.c)
hookline_tool_code(hookline_live)
target_link_libraries(hookline_live PUBLIC hookline_merge hookline_store)

set(CURSES_NEED_NCURSES TRUE)
set(CURSES_NEED_WIDE TRUE)
find_package(Curses QUIET)
if(CURSES_FOUND)
  target_sources(hookline_live PRIVATE screen.c)
  target_include_directories(hookline_live SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS})
  target_link_libraries(hookline_live PUBLIC ${CURSES_LIBRARIES})
else()
  message(NOTICE "No ncurses (Debian: libncurses-dev): hookline top will only print plain text.")
  target_sources(hookline_live PRIVATE screen_absent.c)
endif()
