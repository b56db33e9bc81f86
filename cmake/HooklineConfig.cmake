# For find_package(Hookline): Hookline::hookline is the library, Hookline::command the program.

if(NOT TARGET Hookline::hookline)
  include("${CMAKE_CURRENT_LIST_DIR}/HooklineTargets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/HooklineFortran.cmake")
  get_target_property(Hookline_INCLUDE_DIR Hookline::hookline INTERFACE_INCLUDE_DIRECTORIES)
  hookline_add_fortran_modules(Hookline::hookline "${Hookline_INCLUDE_DIR}")
endif()
