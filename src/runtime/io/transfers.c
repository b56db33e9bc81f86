/* Stands in for the POSIX calls that move a file's bytes. */
#include <aio.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/core/export.h"
#include "runtime/io/io.h"

/* The headers declare these only for fortified programs. */
ssize_t __read_chk(int descriptor, void *data, size_t bytes, size_t room);
ssize_t __pread_chk(int descriptor, void *data, size_t bytes, off_t at, size_t room);
ssize_t __pread64_chk(int descriptor, void *data, size_t bytes, off_t at, size_t room);

#define UNPACK(...) __VA_ARGS__

#define TIMED(type, name, operation, parameters, arguments)                                        \
    INTERPOSED(name)                                                                               \
    EXPORT type name parameters                                                                    \
    {                                                                                              \
        struct io_call call = hookline_internal_io_begin(descriptor);                              \
        if (!call.file)                                                                            \
            return next_##name()(UNPACK arguments);                                                \
        type result = next_##name()(UNPACK arguments);                                             \
        hookline_internal_io_end(call, operation, result, &CALL_SITE_OF_THIS_FUNCTION);            \
        return result;                                                                             \
    }

#define PLAIN(name, operation, data_type)                                                          \
    TIMED(ssize_t, name, operation, (int descriptor, data_type data, size_t bytes),                \
          (descriptor, data, bytes))
#define PLACED(name, operation, data_type)                                                         \
    TIMED(ssize_t, name, operation, (int descriptor, data_type data, size_t bytes, off_t at),      \
          (descriptor, data, bytes, at))
#define CHECKED_PLACED(name)                                                                       \
    TIMED(ssize_t, name, IO_READ,                                                                  \
          (int descriptor, void *data, size_t bytes, off_t at, size_t room),                       \
          (descriptor, data, bytes, at, room))
#define VECTORS int descriptor, const struct iovec *parts, int count
#define VECTORED(name, operation)                                                                  \
    TIMED(ssize_t, name, operation, (VECTORS), (descriptor, parts, count))                         \
    TIMED(ssize_t, p##name, operation, (VECTORS, off_t at), (descriptor, parts, count, at))        \
    TIMED(ssize_t, p##name##64, operation, (VECTORS, off_t at), (descriptor, parts, count, at))    \
    TIMED(ssize_t, p##name##2, operation, (VECTORS, off_t at, int flags),                          \
          (descriptor, parts, count, at, flags))                                                   \
    TIMED(ssize_t, p##name##64v2, operation, (VECTORS, off_t at, int flags),                       \
          (descriptor, parts, count, at, flags))

/* The time of a copy goes to the file that is written, if that is recorded. */
static void end_copy(struct io_call writing, int from, ssize_t result, const struct call_site *site,
                     uint64_t started_ticks)
{
    if (writing.file)
        hookline_internal_io_end(writing, IO_WRITE, result, site);
    struct io_call reading = hookline_internal_io_begin(from);
    if (!writing.file)
        reading.started_ticks = started_ticks;
    if (reading.file)
        hookline_internal_io_end(reading, IO_READ, result, site);
}

#define COPY(name, parameters, arguments)                                                          \
    INTERPOSED(name)                                                                               \
    EXPORT ssize_t name parameters                                                                 \
    {                                                                                              \
        struct io_call writing = hookline_internal_io_begin(to);                                   \
        uint64_t started_ticks = hookline_internal_io_opening();                                   \
        ssize_t result = next_##name()(UNPACK arguments);                                          \
        end_copy(writing, from, result, &CALL_SITE_OF_THIS_FUNCTION, started_ticks);               \
        return result;                                                                             \
    }

// clang-format off
PLAIN(read, IO_READ, void *)
PLAIN(write, IO_WRITE, const void *)
PLACED(pread, IO_READ, void *)
PLACED(pread64, IO_READ, void *)
PLACED(pwrite, IO_WRITE, const void *)
PLACED(pwrite64, IO_WRITE, const void *)
TIMED(ssize_t, __read_chk, IO_READ, (int descriptor, void *data, size_t bytes, size_t room),
      (descriptor, data, bytes, room))
CHECKED_PLACED(__pread_chk)
CHECKED_PLACED(__pread64_chk)
VECTORED(readv, IO_READ)
VECTORED(writev, IO_WRITE)
TIMED(int, fsync, IO_SYNC, (int descriptor), (descriptor))
TIMED(int, fdatasync, IO_SYNC, (int descriptor), (descriptor))
COPY(sendfile, (int to, int from, off_t *at, size_t bytes), (to, from, at, bytes))
COPY(sendfile64, (int to, int from, off_t *at, size_t bytes), (to, from, at, bytes))
COPY(copy_file_range,
     (int from, off_t *from_at, int to, off_t *to_at, size_t bytes, unsigned flags),
     (from, from_at, to, to_at, bytes, flags))
// clang-format on

/* MPI-IO's nonblocking calls use these. glibc's own threads do the work, out of our sight, and it
 * notes in the request what that was. Before 2.34 they are in a library that may be absent. */
#if __GLIBC_PREREQ(2, 34)
static void end_request(int descriptor, int code, ssize_t result, const struct call_site *site)
{
    enum { LARGE_FILE_BIT = 128 };
    code &= ~LARGE_FILE_BIT;
    struct io_call call = hookline_internal_io_begin(descriptor);
    if (call.file && (code == LIO_READ || code == LIO_WRITE))
        hookline_internal_io_end(call, (code == LIO_READ ? IO_READ : IO_WRITE) | IO_ASYNCHRONOUS,
                                 result, site);
}

#define REQUEST_RESULT(name, tag)                                                                  \
    INTERPOSED(name)                                                                               \
    EXPORT ssize_t name(struct tag *request)                                                       \
    {                                                                                              \
        ssize_t result = next_##name()(request);                                                   \
        end_request(request->aio_fildes, request->aio_lio_opcode, result,                          \
                    &CALL_SITE_OF_THIS_FUNCTION);                                                  \
        return result;                                                                             \
    }

REQUEST_RESULT(aio_return, aiocb)
REQUEST_RESULT(aio_return64, aiocb64)
#endif
