/* Dr.Hook's interface for C and C++, served by Hookline. Link with -lhookline.
 *
 * A START macro opens a block and an END macro closes it. DRHOOK_RETURN leaves the region without
 * closing the block, and goes before an early return. */
#ifndef HOOKLINE_DRHOOK_H
#define HOOKLINE_DRHOOK_H

#ifdef __cplusplus
extern "C" {
#endif

/* 1 until the first call finds that the hooks are off. */
extern int drhook_lhook;

/* `option` is 0 to enter and 1 to leave. A length of 0 or less means that the text ends in a NUL.
 */
void Dr_Hook(const char *name, int option, double *handle, const char *file, int size,
             int name_length, int file_length);

void drhook_init(int argument_count, char **arguments);
int drhook_active(void);
void drhook_calltree(void);

typedef void (*drhook_abort_t)(const char *file, int line, const char *text);
void drhook_set_abort(drhook_abort_t function);
void drhook_abort(const char *file, int line, const char *text);

#ifdef __cplusplus
}
#endif

#define DRHOOK_CALL_(option, size, skip)                                                           \
    if (drhook_lhook && !(skip))                                                                   \
    Dr_Hook(drhook_name_, option, &drhook_handle_, __FILE__, size, 0, 0)

/* clang-format off */
#define DRHOOK_START_BY_STRING_RECUR(text, recursing)                                              \
    { static const char drhook_name_[] = "" text;                                                  \
      double drhook_handle_ = 0;                                                                   \
      DRHOOK_CALL_(0, 0, recursing); {
#define DRHOOK_END_RECUR(size, recursing) } DRHOOK_CALL_(1, size, recursing); }
/* clang-format on */
#define DRHOOK_RETURN_RECUR(size, recursing)                                                       \
    do {                                                                                           \
        DRHOOK_CALL_(1, size, recursing);                                                          \
    } while (0)

#define DRHOOK_START_RECUR(token, recursing) DRHOOK_START_BY_STRING_RECUR(#token, recursing)
#define DRHOOK_START_BY_STRING(text) DRHOOK_START_BY_STRING_RECUR(text, 0)
#define DRHOOK_START(token) DRHOOK_START_BY_STRING_RECUR(#token, 0)

/* The size may be left out: the +0 then stands alone. */
#define DRHOOK_END(size) DRHOOK_END_RECUR(size + 0, 0) /* NOLINT(bugprone-macro-parentheses) */
#define DRHOOK_RETURN(size)                                                                        \
    DRHOOK_RETURN_RECUR(size + 0, 0) /* NOLINT(bugprone-macro-parentheses) */
#define DRHOOK_END_DEFAULT() DRHOOK_END_RECUR(0, 0)
#define DRHOOK_END_SIZEINFO(size) DRHOOK_END_RECUR(size, 0)

#endif
