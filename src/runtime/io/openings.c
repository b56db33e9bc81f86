/* Stands in for the calls that change which file a descriptor stands for. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/export.h"
#include "runtime/io/io.h"

/* The headers declare these only for fortified programs. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int folder, const char *path, int flags);
int __openat64_2(int folder, const char *path, int flags);

static void forget(int descriptor)
{
    hookline_internal_io_forget((unsigned)descriptor, (unsigned)descriptor);
}

#define UNPACK(...) __VA_ARGS__

#define OPENING(type, name, parameters, arguments, preparation, descriptor, opened_by)             \
    INTERPOSED(name)                                                                               \
    EXPORT type name parameters                                                                    \
    {                                                                                              \
        preparation;                                                                               \
        uint64_t started_ticks = hookline_internal_io_opening();                                   \
        type result = next_##name()(UNPACK arguments);                                             \
        hookline_internal_io_opened(started_ticks, descriptor, opened_by,                          \
                                    &CALL_SITE_OF_THIS_FUNCTION);                                  \
        return result;                                                                             \
    }

#define TAKE_MODE                                                                                  \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;  \
    va_end(rest)

#define FIXED(name, parameters, arguments, opened_by)                                              \
    OPENING(int, name, parameters, arguments, , result, opened_by)
#define STREAM(name, parameters, arguments, opened_by)                                             \
    OPENING(FILE *, name, parameters, arguments, , result ? result->_fileno : -1, opened_by)

#define OPENINGS(size)                                                                             \
    OPENING(int, open##size, (const char *path, int flags, ...), (path, flags, mode), TAKE_MODE,   \
            result, path)                                                                          \
    OPENING(int, openat##size, (int folder, const char *path, int flags, ...),                     \
            (folder, path, flags, mode), TAKE_MODE, result, folder == AT_FDCWD ? path : NULL)      \
    FIXED(__open##size##_2, (const char *path, int flags), (path, flags), path)                    \
    FIXED(__openat##size##_2, (int folder, const char *path, int flags), (folder, path, flags),    \
          NULL)                                                                                    \
    FIXED(creat##size, (const char *path, mode_t mode), (path, mode), path)                        \
    FIXED(mkstemp##size, (char *pattern), (pattern), NULL)                                         \
    FIXED(mkostemp##size, (char *pattern, int flags), (pattern, flags), NULL)                      \
    STREAM(tmpfile##size, (void), (), NULL)                                                        \
    STREAM(fopen##size, (const char *restrict path, const char *restrict mode), (path, mode),      \
           path)                                                                                   \
    STREAM(freopen##size,                                                                          \
           (const char *restrict path, const char *restrict mode, FILE *restrict stream),          \
           (path, mode, stream), path)

OPENINGS()
OPENINGS(64)

/* Forgotten before, since another thread may get the number at once; and after, since one may have
 * used it meanwhile. */
INTERPOSED(close)
EXPORT int close(int descriptor)
{
    struct io_call call = hookline_internal_io_begin_close(descriptor);
    int result = next_close()(descriptor);
    forget(descriptor);
    if (call.file)
        hookline_internal_io_end(call, IO_CLOSE, 0, &CALL_SITE_OF_THIS_FUNCTION);
    return result;
}

#define REPLACING(name, parameters, arguments)                                                     \
    INTERPOSED(name)                                                                               \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        int result = next_##name()(UNPACK arguments);                                              \
        forget(result);                                                                            \
        return result;                                                                             \
    }

// clang-format off
REPLACING(dup, (int from), (from))
REPLACING(dup2, (int from, int to), (from, to))
REPLACING(dup3, (int from, int to, int flags), (from, to, flags))
// clang-format on

INTERPOSED(pclose)
EXPORT int pclose(FILE *stream)
{
    forget(stream->_fileno);
    return next_pclose()(stream);
}

#if __GLIBC_PREREQ(2, 34)
INTERPOSED(close_range)
EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    int result = next_close_range()(first, last, flags);
    hookline_internal_io_forget(first, last);
    return result;
}

INTERPOSED(closefrom)
EXPORT void closefrom(int first)
{
    next_closefrom()(first);
    hookline_internal_io_forget(first < 0 ? 0 : (unsigned)first, ~0U);
}
#endif
