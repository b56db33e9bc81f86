/* A program may be linked with another tool's hooks. Ours stand in front, and must give way. */
#ifndef HOOKLINE_RUNTIME_OTHER_TOOL_H
#define HOOKLINE_RUNTIME_OTHER_TOOL_H

#include <stdbool.h>

typedef void function_hook(void *function, void *return_address);

struct other_tool {
    function_hook *enter, *exit; /* NULL where there is only glibc's, which does nothing */
    bool looked_for;
};

/* Zeroed until other_tool_find has run, which this library's constructors see to. */
extern struct other_tool other_tool __attribute__((visibility("hidden")));

void other_tool_find(void);

#endif
