# Fails if the runtime's unwinder needs more from libc than it may use in a signal handler.
cmake_minimum_required(VERSION 3.20)

# The last two serve loader_anchors_find, which no handler calls.
set(allowed memcmp memcpy memset strlen _GLOBAL_OFFSET_TABLE_ getauxval _r_debug)

execute_process(COMMAND ${NM} ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " U [^\n]+" needed "${symbols}")
if(NOT needed)
  message(FATAL_ERROR "${NM} lists no undefined symbol in ${LIBRARY}")
endif()
foreach(line IN LISTS needed)
  string(SUBSTRING "${line}" 3 -1 name)
  if(NOT name IN_LIST allowed AND NOT symbols MATCHES " T ${name}\n")
    message(SEND_ERROR "The unwinder calls ${name}")
  endif()
endforeach()
