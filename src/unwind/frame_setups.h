/* Remembers which instruction last copied the stack pointer before an address without a table. */
#ifndef HOOKLINE_UNWIND_FRAME_SETUPS_H
#define HOOKLINE_UNWIND_FRAME_SETUPS_H

#include "unwind/call_check.h"

enum { FRAME_SETUP_CACHE = 32 };

struct frame_setups {
    uint32_t filled;
    struct known_setup {
        struct range served; /* the addresses for which this is the answer */
        uint32_t serial;
        struct frame_setup setup;
    } known[FRAME_SETUP_CACHE];
};

/* The setup may belong to an earlier function, since nothing shows where this one starts. */
struct frame_setup frame_setups_find(struct unwinder *unwinder, const struct callee *callee);

#endif
