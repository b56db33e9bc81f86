/* glibc's streams reach the kernel through a table of functions, and never through a `write` that
 * could be stood in for. Taking three places in that table sees every byte once, whichever of a
 * hundred functions or inlined macros made it, and adds nothing to a call that stays in the buffer.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>

#include "runtime/core/internal.h"
#include "runtime/io/io.h"
#include "runtime/preload/sealed.h"

/* glibc exports these for old C++ libraries, which also fixes the table's layout. */
extern FILE *_IO_list_all;
void _IO_list_lock(void);
void _IO_list_unlock(void);
ssize_t _IO_file_read(FILE *stream, void *data, ssize_t bytes);
ssize_t _IO_file_write(FILE *stream, const void *data, ssize_t bytes);
int _IO_file_close(FILE *stream);

struct stream_functions {
    void *earlier[14];
    __typeof__(_IO_file_read) *read;
    __typeof__(_IO_file_write) *write;
    void *seek;
    __typeof__(_IO_file_close) *close;
};

static bool last_flush_counted;

static ssize_t read_stream(FILE *stream, void *data, ssize_t bytes)
{
    struct io_call call = hookline_internal_io_begin(stream->_fileno);
    ssize_t result = _IO_file_read(stream, data, bytes);
    if (call.file)
        hookline_internal_io_end(call, IO_READ, result, &CALL_SITE_OF_THIS_FUNCTION);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *data, ssize_t bytes)
{
    struct io_call call = hookline_internal_io_begin(stream->_fileno);
    ssize_t result = _IO_file_write(stream, data, bytes);
    if (call.file && !last_flush_counted)
        hookline_internal_io_end(call, IO_WRITE, result, &CALL_SITE_OF_THIS_FUNCTION);
    return result;
}

static int close_stream(FILE *stream)
{
    unsigned descriptor = (unsigned)stream->_fileno;
    struct io_call call = hookline_internal_io_begin_close(stream->_fileno);
    int result = _IO_file_close(stream);
    hookline_internal_io_forget(descriptor, descriptor);
    if (call.file)
        hookline_internal_io_end(call, IO_CLOSE, 0, &CALL_SITE_OF_THIS_FUNCTION);
    return result;
}

/* glibc flushes after the last exit handler, when the record is already written. Flushing here
 * instead could change the order of the program's output. */
static void count_last_flush(int status, void *unused)
{
    (void)status, (void)unused;
    if (!hookline_internal_io_is_recorded())
        return;
    _IO_list_lock();
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain) {
        int64_t bytes = stream->_fileno >= 0 ? (int64_t)__fpending(stream) : 0;
        if (bytes <= 0)
            continue;
        struct io_call call = hookline_internal_io_begin(stream->_fileno);
        if (call.file)
            hookline_internal_io_end(call, IO_WRITE, bytes, &CALL_SITE_OF_THIS_FUNCTION);
    }
    last_flush_counted = true;
    _IO_list_unlock();
}

/* A table that is not as expected, or that another tool has changed, is left alone. */
static bool take_places(const char *table_name)
{
    struct stream_functions *table = dlsym(RTLD_NEXT, table_name);
    if (!table || table->read != _IO_file_read || table->write != _IO_file_write ||
        table->close != _IO_file_close)
        return false;
    struct stream_functions ours = *table;
    ours.read = read_stream;
    ours.write = write_stream;
    ours.close = close_stream;
    return sealed_write(table, &ours, sizeof ours);
}

__attribute__((constructor)) static void watch_streams(void)
{
    if (!hookline_internal_io_is_recorded())
        return;
    if (!take_places("_IO_file_jumps") || !take_places("_IO_wfile_jumps"))
        hookline_internal_set_flag(PROCESS_IO_MISSED);
    dlerror(); /* a failed lookup is not the program's */
    on_exit(count_last_flush, NULL);
}
