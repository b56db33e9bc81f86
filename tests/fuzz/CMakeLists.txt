# Compiled with the tests so that it stays in step. Linking it takes Clang's -fsanitize=fuzzer.
add_library(fuzz_instrument OBJECT instrument.c)
hookline_tool_code(fuzz_instrument)
target_compile_options(fuzz_instrument PRIVATE -UNDEBUG)
add_library(fuzz_drhook OBJECT drhook.c)
hookline_tool_code(fuzz_drhook)
target_compile_options(fuzz_drhook PRIVATE -UNDEBUG)
target_link_libraries(fuzz_drhook PRIVATE hookline_import)
