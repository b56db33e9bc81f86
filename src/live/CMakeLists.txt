add_library(hookline_live STATIC job_stacks.c running.c snapshot.c stack_tree.c stacks_report.c)
hookline_tool_code(hookline_live)
target_link_libraries(hookline_live PUBLIC hookline_merge hookline_store)
