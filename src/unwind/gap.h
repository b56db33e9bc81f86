/* A frame that the unwind tables do not get past, and the guesses at its caller, likeliest first.
 */
#ifndef HOOKLINE_UNWIND_GAP_H
#define HOOKLINE_UNWIND_GAP_H

#include "unwind/call_check.h"
#include "unwind/rule.h"

enum gap_stage {
    GAP_FRESH,
    GAP_HINTED,  /* a register, or a copy of one, shows where to look */
    GAP_MATCHED, /* scanning for a call that surely leads here */
    GAP_SCANNED, /* scanning for a call that may lead here */
};

struct gap {
    struct registers registers;
    struct rule rule; /* simple if only its base register is missing */
    struct callee callee;
    uint32_t depth; /* of the trail, with this frame */
    enum gap_stage stage;
    bool lacks_table;
    bool doubted;       /* its guess, or one further in, comes from a scan */
    bool matched;       /* a call that surely leads here has been tried */
    struct range slots; /* those that this stage has yet to try */
    uint64_t slot;      /* of the return address in the present guess */
    struct range saved; /* where a callee without a table may have saved the frame pointer */
    uint64_t calls_seen_until;
    struct frame_setup setup;
};

/* Each puts its next guess in the unwinder's registers, or fails if it has none left. */
bool guess_return_address(struct unwinder *unwinder, struct gap *gap);
bool guess_base_register(struct unwinder *unwinder, struct gap *gap);

#endif
