# The libraries of the hookline command. CMAKE_PREFIX_PATH finds those outside the system's folders.

function(hookline_require name header library package)
  find_path(HOOKLINE_${name}_INCLUDE ${header})
  find_library(HOOKLINE_${name}_LIBRARY ${library})
  if(NOT HOOKLINE_${name}_INCLUDE OR NOT HOOKLINE_${name}_LIBRARY)
    message(FATAL_ERROR "Hookline needs lib${library} and ${header} (Debian: ${package}). "
                        "Install them, or name their prefix in CMAKE_PREFIX_PATH.")
  endif()
  add_library(external::${name} UNKNOWN IMPORTED)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION "${HOOKLINE_${name}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${HOOKLINE_${name}_INCLUDE}")
endfunction()

hookline_require(elf libelf.h elf libelf-dev)
hookline_require(dw elfutils/libdw.h dw libdw-dev)
hookline_require(sqlite sqlite3.h sqlite3 libsqlite3-dev)
hookline_require(zstd zstd.h zstd libzstd-dev)
hookline_require(jansson jansson.h jansson libjansson-dev)
hookline_require(zlib zlib.h z zlib1g-dev)
