add_library(hookline_base STATIC alloc.c array.c file.c numbering.c progress.c text.c)
hookline_tool_code(hookline_base)
