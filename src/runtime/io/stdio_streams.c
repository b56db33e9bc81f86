/* glibc's streams reach the kernel through a table of functions, and never through a `write` that
 * could be stood in for. Taking three places in that table sees every byte once, whichever of a
 * hundred functions or inlined macros made it, and adds nothing to a call that stays in the buffer.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "arch/arch.h"
#include "runtime/core/internal.h"
#include "runtime/io/io.h"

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

struct place {
    uintptr_t address, page_bytes;
    bool in_data;
    uintptr_t sealed_start, sealed_end; /* the pages that the loader has made read-only */
};

static int find_place(struct dl_phdr_info *module, size_t info_bytes, void *wanted)
{
    (void)info_bytes;
    struct place *place = wanted;
    place->sealed_start = place->sealed_end = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            place->in_data |= place->address - start < part->p_memsz;
        if (part->p_type == PT_GNU_RELRO) {
            place->sealed_start = start & -place->page_bytes;
            place->sealed_end = (start + part->p_memsz) & -place->page_bytes;
        }
    }
    return place->in_data;
}

static bool protect(const struct place *place, int protection)
{
    return RAW_CALL(SYS_mprotect, place->sealed_start, place->sealed_end - place->sealed_start,
                    protection) == 0;
}

/* A table that is not as expected, or that another tool has changed, is left alone. */
static bool take_places(const char *table_name)
{
    struct stream_functions *table = dlsym(RTLD_NEXT, table_name);
    if (!table || table->read != _IO_file_read || table->write != _IO_file_write ||
        table->close != _IO_file_close)
        return false;
    struct place place = {.address = (uintptr_t)table, .page_bytes = getauxval(AT_PAGESZ)};
    if (!dl_iterate_phdr(find_place, &place) || !protect(&place, PROT_READ | PROT_WRITE))
        return false;
    table->read = read_stream;
    table->write = write_stream;
    table->close = close_stream;
    protect(&place, PROT_READ);
    return true;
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
