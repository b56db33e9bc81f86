add_library(hookline_live STATIC
  activity.c canvas.c cast_hang.c dashboard.c job_stacks.c panels.c rank_search.c rank_state.c
  rank_table.c readings.c running.c snapshot.c stack_tree.c stacks_report.c)
hookline_tool_code(hookline_live)
target_link_libraries(hookline_live PUBLIC hookline_merge hookline_store)

option(HOOKLINE_NCURSES "Give hookline top a live screen, if ncurses is found" ON)
find_path(HOOKLINE_ncurses_INCLUDE ncurses.h PATH_SUFFIXES ncursesw)
if(HOOKLINE_NCURSES AND HOOKLINE_ncurses_INCLUDE)
  target_sources(hookline_live PRIVATE ncurses_calls.c screen.c)
  target_include_directories(hookline_live SYSTEM PRIVATE ${HOOKLINE_ncurses_INCLUDE})
  target_link_libraries(hookline_live PUBLIC ${CMAKE_DL_LIBS})
else()
  message(NOTICE "No ncurses (Debian: libncurses-dev): hookline top will only print plain text.")
  target_sources(hookline_live PRIVATE screen_absent.c)
endif()
