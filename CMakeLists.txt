cmake_minimum_required(VERSION 3.20)
project(Hookline VERSION 0.1.0 LANGUAGES C)

option(HOOKLINE_WERROR "Treat compiler warnings in Hookline's source as errors" OFF)
option(HOOKLINE_SANITIZE "Build all but the runtime with AddressSanitizer and UBSan" OFF)
option(HOOKLINE_RUNTIME_ONLY "Build only the runtime, as for a cross-compilation" OFF)
option(HOOKLINE_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)

add_subdirectory(src/unwind)
add_subdirectory(src/arena)
add_subdirectory(src/link)
add_subdirectory(src/runtime)
if(NOT HOOKLINE_RUNTIME_ONLY)
  include(cmake/Dependencies.cmake)
  add_subdirectory(fortran)
  add_subdirectory(probes)
  foreach(part base store keeper symbols analysis merge profile views endings hangs exchange run live
               attach instrument html import compare scaling doctor cli)
    add_subdirectory(src/${part})
  endforeach()
  install(TARGETS hookline_command hookline hookline-preload
          RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include)
endif()

if(HOOKLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
