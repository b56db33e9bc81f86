set(modules hookline.f90 yomhook.f90 dr_hook_watch_mod.f90)
foreach(source ${modules} parkind1.F90)
  configure_file(${source} ${PROJECT_BINARY_DIR}/include/${source} COPYONLY)
endforeach()
configure_file(hookline_oft.inc ${PROJECT_BINARY_DIR}/include/hookline_oft.h COPYONLY)

# Another project's choice of compiler is its own; HooklineFortran.cmake follows it.
if(NOT HOOKLINE_IS_TOP_LEVEL)
  return()
endif()

# A compiler may have been installed since the last search failed.
if(NOT CMAKE_Fortran_COMPILER)
  unset(CMAKE_Fortran_COMPILER CACHE)
endif()
include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  message(NOTICE "No Fortran compiler: the module files are left out. Fortran programs can still be profiled.")
  return()
endif()

enable_language(Fortran)

# Only the .mod files are wanted: libhookline.so has what they refer to.
function(hookline_modules target folder)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

hookline_modules(hookline_modules include ${modules})
hookline_modules(hookline_parkind_dp include/parkind_dp parkind1.F90)
hookline_modules(hookline_parkind_sp include/parkind_sp parkind1.F90)
target_compile_definitions(hookline_parkind_sp PRIVATE PARKIND1_SINGLE)
