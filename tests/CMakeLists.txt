add_subdirectory(unwind)
if(HOOKLINE_RUNTIME_ONLY)
  return()
endif()

hookline_require(cmocka cmocka.h cmocka libcmocka-dev)
add_subdirectory(symbols)
add_subdirectory(unit)
add_subdirectory(fuzz)
