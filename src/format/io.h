/* A thread's input and output, as it reached the kernel. */
#ifndef HOOKLINE_FORMAT_IO_H
#define HOOKLINE_FORMAT_IO_H

#include <stdint.h>

enum io_operation { IO_OPEN, IO_READ, IO_WRITE, IO_SYNC, IO_CLOSE, IO_OPERATION_COUNT };

/* The first byte of each text in STREAM_IO_NAMES. The name follows. */
enum io_name_kind {
    IO_NAME_FILE = 'f',
    IO_NAME_STREAM = 's', /* a terminal, pipe or device, where a call may wait for someone else */
    IO_NAME_FOLDED = '*', /* a folder, or nothing: all files there that found no room */
};

enum {
    IO_FILE_LIMIT = 4096,  /* of a process */
    IO_SMALL_BYTES = 1024, /* no library's buffer is smaller */
};

struct io_site {
    uint32_t stack; /* in STREAM_IO_STACKS */
    uint32_t name;  /* in the STREAM_IO_NAMES of `name_slot` */
    uint16_t name_slot;
    uint16_t operation;
    uint32_t asynchronous;
    uint64_t calls, bytes, ticks;
    uint64_t small_calls, small_ticks; /* reads and writes that moved under IO_SMALL_BYTES */
};

#endif
