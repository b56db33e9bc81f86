# Run by CPack. dpkg-shlibdeps cannot see the libraries that are loaded on demand, and their
# packages' names change with each version.

execute_process(COMMAND dpkg-query --show "--showformat=\${db:Status-Status} \${Package}\n"
                        "libcapstone[0-9]*" "libncursesw[0-9]" "libopen-trace-format2-[0-9]*" libpfm4
                OUTPUT_VARIABLE known ERROR_QUIET)
string(REGEX MATCHALL "\ninstalled [^\n]+" recommended "\n${known}")
list(TRANSFORM recommended REPLACE "\ninstalled " "")
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
