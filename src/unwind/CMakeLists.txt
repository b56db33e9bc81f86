set(sources
  anchors.c call_check.c cfa_program.c eh_frame.c expression.c frame_setups.c
  guess_base_register.c guess_return_address.c image.c link_map.c memory.c module_names.c
  module_table.c modules.c recovery.c rule.c stack_scan.c startup_set.c step.c stream.c trail.c
  unwind.c walk.c ${HOOKLINE_ARCH}.c)

add_library(hookline_unwind_runtime STATIC ${sources})
hookline_runtime_code(hookline_unwind_runtime)
# Some compilers default to calling libc for these, which the unwinding path must not do.
target_compile_options(hookline_unwind_runtime PRIVATE -fno-stack-protector -fno-builtin-bcmp)
if(HOOKLINE_ARCH STREQUAL "aarch64")
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-mno-outline-atomics HOOKLINE_HAS_INLINE_ATOMICS)
  if(HOOKLINE_HAS_INLINE_ATOMICS)
    target_compile_options(hookline_unwind_runtime PRIVATE -mno-outline-atomics)
  endif()
endif()

if(NOT HOOKLINE_RUNTIME_ONLY)
  add_library(hookline_unwind STATIC ${sources})
  hookline_tool_code(hookline_unwind)
endif()
