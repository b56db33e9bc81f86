add_library(hookline_run STATIC
  bounded.c command.c counters.c environment.c native_counters.c refusal.c supervisor.c witness.c)
hookline_tool_code(hookline_run)
target_link_libraries(hookline_run PUBLIC hookline_link hookline_store external::elf ${CMAKE_DL_LIBS})

option(HOOKLINE_LIBPFM "Know the processor's own names for counters, if libpfm4 is found" ON)
find_path(HOOKLINE_pfm_INCLUDE perfmon/pfmlib_perf_event.h)
if(HOOKLINE_LIBPFM AND HOOKLINE_pfm_INCLUDE)
  target_include_directories(hookline_run SYSTEM PRIVATE ${HOOKLINE_pfm_INCLUDE})
  target_compile_definitions(hookline_run PRIVATE HOOKLINE_HAS_LIBPFM)
else()
  message(STATUS "Without libpfm4 (Debian: libpfm4-dev), --counters knows no native names and no flops")
endif()
