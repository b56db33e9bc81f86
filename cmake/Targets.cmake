# The settings of Hookline's two kinds of code: inside the measured program, and outside it.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(HOOKLINE_ARCH x86_64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(HOOKLINE_ARCH aarch64)
else()
  message(FATAL_ERROR "Hookline runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

function(hookline_source_settings target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PUBLIC _GNU_SOURCE
    HOOKLINE_VERSION="${PROJECT_VERSION}"
    HOOKLINE_PRELOAD_LIBRARY="libhookline-preload.so"
    HOOKLINE_COMMAND_FROM_LIBRARY="../bin/hookline"
    HOOKLINE_LIBRARY_FROM_COMMAND="../lib")
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${HOOKLINE_WERROR}>:-Werror>)
  # Valgrind 3.19 gives up on a program if any of its libraries has Clang's DWARF 5.
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:Clang>:-fdebug-default-version=4>)
endfunction()

# Code that runs inside the measured program, often in a signal handler.
function(hookline_runtime_code target)
  hookline_source_settings(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE -ftls-model=initial-exec -fasynchronous-unwind-tables
                                           -U_FORTIFY_SOURCE)
endfunction()

# Code of the hookline command and the keeper.
function(hookline_tool_code target)
  hookline_source_settings(${target})
  if(HOOKLINE_SANITIZE)
    target_compile_options(${target} PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
    # Clang's pointer check also objects to NULL + 0, which is where an empty array ends.
    target_compile_options(${target} PUBLIC $<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
    # This compiles four times as fast, and no access is optimised away.
    target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${HOOKLINE_LIBFUZZER}>>:-O0>)
  endif()
endfunction()

# Code of both kinds: builds NAME for the command and NAME_runtime for the runtime.
function(hookline_shared_code name)
  cmake_parse_arguments(PARSE_ARGV 1 shared "" "" "SOURCES;USES")
  if(NOT HOOKLINE_RUNTIME_ONLY)
    add_library(${name} STATIC ${shared_SOURCES})
    hookline_tool_code(${name})
    target_link_libraries(${name} PUBLIC ${shared_USES})
  endif()
  add_library(${name}_runtime STATIC ${shared_SOURCES})
  hookline_runtime_code(${name}_runtime)
  list(TRANSFORM shared_USES APPEND _runtime)
  target_link_libraries(${name}_runtime PUBLIC ${shared_USES})
endfunction()
