add_library(hookline_attach STATIC attach.c mapped_files.c perf_ring.c recording.c sampler.c
                                   stacks.c target.c tracer.c ${HOOKLINE_ARCH}.c)
hookline_tool_code(hookline_attach)
find_package(Threads REQUIRED)
target_link_libraries(hookline_attach PUBLIC hookline_keeper hookline_live Threads::Threads)
