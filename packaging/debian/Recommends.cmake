# Run by CPack. dpkg-shlibdeps cannot see the libraries that are loaded on demand, and their
# packages' names change with each version.

set(recommended)
foreach(library capstone ncursesw open-trace-format2 pfm)
  execute_process(COMMAND dpkg-query --search "/*lib/*/lib${library}.so.*"
                  OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  list(APPEND recommended ${package})
endforeach()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
