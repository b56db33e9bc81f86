# Keeps Hookline and a project that includes it, as by FetchContent, out of each other's settings.

# project() would lend its version to a parent that has none.
if(parent_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

# Flags such as -pg, -finstrument-functions or -Ofast would break the runtime. All that follows
# holds only in Hookline's folders.
foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS
                 LINK_DIRECTORIES LINK_LIBRARIES)
  set_property(DIRECTORY PROPERTY ${property} "")
endforeach()
foreach(setting C_FLAGS EXE_LINKER_FLAGS SHARED_LINKER_FLAGS INTERPROCEDURAL_OPTIMIZATION)
  set(CMAKE_${setting} "")
endforeach()
foreach(configuration ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER ${configuration} upper)
  foreach(setting C_FLAGS EXE_LINKER_FLAGS SHARED_LINKER_FLAGS INTERPROCEDURAL_OPTIMIZATION)
    set(CMAKE_${setting}_${upper} "")
  endforeach()
  # The libraries and the command find each other by their names and places.
  set(CMAKE_${upper}_POSTFIX "")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${upper} ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${upper} ${PROJECT_BINARY_DIR}/bin)
endforeach()
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
set(CMAKE_C_FLAGS "-O2 -g -DNDEBUG")
