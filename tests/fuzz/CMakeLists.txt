# Compiled with the tests so that it stays in step. Linking it takes Clang's -fsanitize=fuzzer.
add_library(fuzz_instrument OBJECT instrument.c)
hookline_tool_code(fuzz_instrument)
target_compile_options(fuzz_instrument PRIVATE -UNDEBUG)

add_executable(fuzz_import import.c mutate.c)
hookline_tool_code(fuzz_import)
target_compile_options(fuzz_import PRIVATE -UNDEBUG)
target_link_libraries(fuzz_import PRIVATE hookline_import)
set_target_properties(fuzz_import PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
