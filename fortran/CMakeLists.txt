configure_file(hookline.f90 ${PROJECT_BINARY_DIR}/include/hookline.f90 COPYONLY)

# A compiler may have been installed since the last search failed.
if(NOT CMAKE_Fortran_COMPILER)
  unset(CMAKE_Fortran_COMPILER CACHE)
endif()
include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  message(NOTICE "No Fortran compiler: hookline.mod is left out. Fortran programs can still be profiled.")
  return()
endif()

enable_language(Fortran)
add_library(hookline_modules OBJECT hookline.f90)
set_target_properties(hookline_modules PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
