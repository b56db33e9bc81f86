add_library(hookline_run STATIC command.c environment.c refusal.c witness.c supervisor.c)
    hookline_tool_code(hookline_run)
        target_link_libraries(hookline_run PUBLIC hookline_link hookline_store external::elf)
