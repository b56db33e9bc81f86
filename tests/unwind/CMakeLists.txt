# Plain C programs, so that they also run under an emulator. Exit status 77 means "skipped".
enable_language(ASM)
find_package(Threads REQUIRED)

# Optimised in every build type, since the frames of optimised code are the hard ones.
function(unwind_test_settings target)
  hookline_source_settings(${target})
  target_compile_options(${target} PRIVATE -O2 -fasynchronous-unwind-tables)
endfunction()

add_library(unwind_harness OBJECT harness.c)
unwind_test_settings(unwind_harness)

# The test `name` is built from name.c and the sources that follow.
function(unwind_test name library)
  add_executable(unwind_${name} ${name}.c ${ARGN})
  unwind_test_settings(unwind_${name})
  target_link_libraries(unwind_${name} unwind_harness ${library} Threads::Threads ${CMAKE_DL_LIBS})
  add_test(NAME unwind.${name} COMMAND unwind_${name})
  set_tests_properties(unwind.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

# The keeper's variant reads other processes, and can be sanitized.
set(outside hookline_unwind_runtime)
if(TARGET hookline_unwind)
  set(outside hookline_unwind)
endif()

foreach(variant framed frameless)
  add_library(unwind_${variant} OBJECT untabled.c)
  hookline_source_settings(unwind_${variant})
  target_compile_definitions(unwind_${variant} PRIVATE UNTABLED=untabled_${variant})
  target_compile_options(unwind_${variant} PRIVATE
    -O2 -g0 -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-exceptions)
endforeach()
target_compile_options(unwind_framed PRIVATE -fno-omit-frame-pointer)
target_compile_options(unwind_frameless PRIVATE -fomit-frame-pointer)
set(untabled kernels_${HOOKLINE_ARCH}.S
             $<TARGET_OBJECTS:unwind_framed> $<TARGET_OBJECTS:unwind_frameless>)

unwind_test(frames hookline_unwind_runtime)
unwind_test(depth hookline_unwind_runtime)
unwind_test(every_instruction hookline_unwind_runtime ${untabled})
unwind_test(recovery hookline_unwind_runtime ${untabled})
unwind_test(garbage hookline_unwind_runtime)
unwind_test(libraries hookline_unwind_runtime)
unwind_test(tables ${outside})
unwind_test(blocked ${outside})
target_link_options(unwind_every_instruction PRIVATE LINKER:-z,lazy)

function(unwind_plugin name frame_bytes)
  add_library(unwind_${name} MODULE plugin.c)
  unwind_test_settings(unwind_${name})
  target_compile_definitions(unwind_${name} PRIVATE FRAME_BYTES=${frame_bytes})
  target_link_options(unwind_${name} PRIVATE ${ARGN})
  set_target_properties(unwind_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(unwind_libraries unwind_${name})
endfunction()
unwind_plugin(small 160 LINKER:--build-id)
unwind_plugin(large 416 LINKER:--build-id)
unwind_plugin(no_id 160 LINKER:--build-id=none)
unwind_plugin(prelinked 160 LINKER:-Ttext-segment=0x30000000)
unwind_plugin(no_index 160 LINKER:--no-eh-frame-hdr)

add_executable(unwind_frames_fixed frames.c)
unwind_test_settings(unwind_frames_fixed)
target_compile_options(unwind_frames_fixed PRIVATE -fno-pie -fno-omit-frame-pointer)
target_link_options(unwind_frames_fixed PRIVATE -no-pie)
target_link_libraries(unwind_frames_fixed unwind_harness hookline_unwind_runtime Threads::Threads)
add_test(NAME unwind.frames_fixed COMMAND unwind_frames_fixed)
if(HOOKLINE_ARCH STREQUAL "aarch64")
  target_compile_options(unwind_frames_fixed PRIVATE -mbranch-protection=pac-ret)
endif()

if(TARGET external::dw AND NOT CMAKE_CROSSCOMPILING)
  unwind_test(against_libdw "${outside};external::dw;external::elf")
endif()

add_test(NAME unwind.imports
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:hookline_unwind_runtime>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/imports.cmake)
