add_library(hookline_base STATIC alloc.c array.c numbering.c)
hookline_tool_code(hookline_base)
