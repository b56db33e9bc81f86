/* Judges a supposed return address: could the call before it have led to the frame below? */
#ifndef HOOKLINE_UNWIND_CALL_CHECK_H
#define HOOKLINE_UNWIND_CALL_CHECK_H

#include "unwind/processor.h"

struct unwinder;

/* The function that an address is in or, without an unwind entry, the stretch that has none. */
struct callee {
    struct range code; /* empty outside every module */
    uint64_t address;
    uint32_t serial; /* of its module */
    bool has_entry;
};

enum call_verdict {
    CALL_NONE,      /* no call ends there */
    CALL_ELSEWHERE, /* it calls something that does not lead to the callee */
    CALL_POSSIBLE,  /* its target is computed, or goes on to a computed one */
    CALL_MATCHES,
};

enum { CALL_CHECK_CACHE = 256, CALL_CHECK_FUNCTIONS = 24 };

struct call_checks {
    uint64_t verdicts[CALL_CHECK_CACHE]; /* a hash of the question, with the answer in two bits */
    uint64_t functions[CALL_CHECK_FUNCTIONS];
    unsigned function_count;
};

struct callee call_check_callee(struct unwinder *unwinder, uint64_t address);

/* The call before `return_address`, followed through the PLT: none, direct or computed. */
struct branch call_check_target(struct unwinder *unwinder, uint64_t return_address);

/* It allows for tail calls, and for the parts of a function that a compiler has moved away. */
enum call_verdict call_check(struct unwinder *unwinder, uint64_t return_address,
                             const struct callee *callee);

/* The same for a step that unwind tables made from `callee_address`. */
enum call_verdict call_check_step(struct unwinder *unwinder, uint64_t return_address,
                                  uint64_t callee_address);

#endif
