/* The messages between a node's keeper and its processes, on a Unix socket. Each connection
 * carries one request and at most one reply. */
#ifndef HOOKLINE_LINK_PROTOCOL_H
#define HOOKLINE_LINK_PROTOCOL_H

#include <limits.h>
#include <stdint.h>

#include "format/process.h"

/* Part of the socket's name, so that only equal versions ever meet. */
#define KEEPER_PROTOCOL 1

#define KEEPER_NAME "hookline-keeper"
#define KEEPER_LISTENER_DESCRIPTOR 3

/* A keeper's arguments, after its name. */
enum keeper_argument {
    KEEPER_SESSION = 1, /* in hexadecimal */
    KEEPER_EARLIEST,    /* see struct launch */
    KEEPER_START_FOLDER,
    KEEPER_OUTPUT, /* empty to choose a name */
    KEEPER_PROGRAM,
    KEEPER_WITHOUT_FILES, /* empty, or it claims no folder and only prints tracebacks */
    KEEPER_ARGUMENT_COUNT
};

enum keeper_request {
    REQUEST_OPEN = 1,  /* answered with a keeper_opening; the keeper stays while the sender lives */
    REQUEST_SUPERVISE, /* the same, from a process that will send REQUEST_SAVE */
    REQUEST_JOIN,      /* carries the arena and standard error; not answered */
    REQUEST_JOIN_LINKED, /* the same, where no `hookline run` has spoken to the user */
    REQUEST_END,         /* answered with one byte, 1 if the sender's data is safe */
    REQUEST_SAVE,        /* answered with a keeper_opening, once the records are written */
    REQUEST_WARN,        /* answered with one byte, once the job's log has the arena's warning */
    REQUEST_TRACEBACK,   /* answered with one byte, 1 once STREAM_TRACEBACK is printed */
    REQUEST_SUMMARY, /* a summary_request; answered with one byte, 1 if the regions were taken */
    REQUEST_ORDERS,  /* answered with one byte, once those in the run folder are carried out */
    REQUEST_HOLD,    /* answered with one byte, 1 once the user knows that the sender is held */
    REQUEST_HOLD_PROGRAM, /* the same, but refused to a program's helper */
    REQUEST_HOLD_COMMAND, /* the same, but refused to a script's command too */
    REQUEST_RECORD,       /* carries a file; answered with one byte, 1 if a fresh record is in it */
};

enum summary_kind { SUMMARY_TIMERS, SUMMARY_OFT };

/* Rank 0's carries two pipes, for the table and for messages. */
struct summary_request {
    uint32_t request;
    uint32_t kind;
    uint64_t number; /* of this call in its process, from 1 */
    struct moment asked;
    struct moment spent; /* the length of the earlier calls */
};

#define PRINTER_NAME "hookline-table"

/* The arguments of the process that makes a summary's table, after its name. */
enum printer_argument {
    PRINTER_FOLDER = 1, /* where keepers save the ranks' regions */
    PRINTER_RUN,
    PRINTER_LAUNCH,     /* in hexadecimal */
    PRINTER_RANK_COUNT, /* 0 if unknown */
    PRINTER_OFT,        /* empty for the timers */
    PRINTER_ARGUMENT_COUNT
};

#define WATCHDOG_NAME "hookline-watch"

/* The arguments of the process that examines a stalled job, after its name. */
enum watchdog_argument {
    WATCHDOG_FOLDER = 1,
    WATCHDOG_JOB, /* in hexadecimal */
    WATCHDOG_START_FOLDER,
    WATCHDOG_ARGUMENT_COUNT
};

enum opening_status {
    OPENING_RECORDING,
    OPENING_REFUSED,    /* the folder that the user named cannot be used */
    OPENING_UNRECORDED, /* there is nowhere to write */
    OPENING_DELAYED,    /* the file system is late, or may yet recover; the folder may be unknown */
};

struct keeper_opening {
    uint32_t status;

    char folder[PATH_MAX];
    char problem[PATH_MAX + 256];
};

#endif
