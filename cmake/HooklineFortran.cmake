# A .mod file suits only one compiler. So for a project that has enabled Fortran, this compiles the
# modules in `sources` with its compiler, and gives them to whatever links `target`.
function(hookline_add_fortran_modules target sources)
  if(NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  set(folder "${CMAKE_BINARY_DIR}/hookline-modules")
  if(NOT TARGET hookline_fortran)
    file(MAKE_DIRECTORY "${folder}")
    add_library(hookline_fortran STATIC EXCLUDE_FROM_ALL
      "${sources}/hookline.f90" "${sources}/yomhook.f90" "${sources}/dr_hook_watch_mod.f90")
    set_target_properties(hookline_fortran PROPERTIES
      Fortran_MODULE_DIRECTORY "${folder}" POSITION_INDEPENDENT_CODE ON LINK_LIBRARIES ""
      INTERFACE_LINK_LIBRARIES $<TARGET_FILE:Hookline::hookline>)
  endif()
  target_include_directories(${target} BEFORE INTERFACE "$<BUILD_INTERFACE:${folder}>")
  add_dependencies(${target} hookline_fortran)
  # libhookline.so has the modules' procedures only under gfortran's names.
  if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    set_property(TARGET ${target} APPEND PROPERTY
                 INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:hookline_fortran>)
  endif()
endfunction()
