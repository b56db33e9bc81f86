if(NOT TARGET external::z)
  hookline_require(z zlib.h z zlib1g-dev)
endif()

add_library(hookline_symbols STATIC
  cxx_name.c debug_die.c debug_file.c debug_functions.c debug_info.c debug_name.c debug_units.c
  elf_file.c fortran_name.c openmp_body.c plt.c shelf.c source_files.c spans.c symbol_name.c
  symbol_table.c symbols.c unwind_ranges.c)
hookline_tool_code(hookline_symbols)
# libstdc++ goes by its run-time name, which exists also where no C++ compiler is installed.
target_link_libraries(hookline_symbols
  PUBLIC hookline_base
  PRIVATE external::dw external::elf external::z -l:libstdc++.so.6)
