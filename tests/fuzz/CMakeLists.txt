# Compiled with the tests so that it stays in step. Linking it takes Clang's -fsanitize=fuzzer.
add_library(fuzz_instrument OBJECT instrument.c)
hookline_tool_code(fuzz_instrument)
target_compile_options(fuzz_instrument PRIVATE -UNDEBUG)

option(HOOKLINE_LIBFUZZER "Link the fuzzers' targets with libFuzzer, not with the seeded driver" OFF)

function(fuzz_code target)
  hookline_tool_code(${target})
  target_compile_options(${target} PRIVATE -UNDEBUG)
endfunction()

add_library(fuzz_seeded OBJECT mutate.c)
fuzz_code(fuzz_seeded)
set(driver fuzz_seeded)
if(HOOKLINE_LIBFUZZER)
  set(driver -fsanitize=fuzzer)
endif()

add_library(fuzz_runs STATIC edits.c show.c)
fuzz_code(fuzz_runs)
target_link_libraries(fuzz_runs PUBLIC hookline_exchange hookline_html hookline_link)

# fuzz_NAME is built from NAME.c and the libraries that follow.
function(fuzz_target name)
  add_executable(fuzz_${name} ${name}.c)
  fuzz_code(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} ${driver})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

fuzz_target(eh_frame hookline_unwind)
fuzz_target(import hookline_import)
fuzz_target(profile fuzz_runs)
fuzz_target(record fuzz_runs hookline_merge)
