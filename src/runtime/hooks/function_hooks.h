/* What the rest of the runtime tells the hooks of -finstrument-functions. */
#ifndef HOOKLINE_RUNTIME_FUNCTION_HOOKS_H
#define HOOKLINE_RUNTIME_FUNCTION_HOOKS_H

/* Stores --include and --exclude in a new arena. Only the merge knows names, so it applies them. */
void function_hooks_store_patterns(void);

/* Closes the calls that an ending thread left open. */
void function_hooks_leave_thread(void);

/* In a forked child, whose calls so far belong to its parent's arena. */
void function_hooks_forget(void);

#endif
