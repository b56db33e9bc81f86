/* All that one thread's unwindings work with. What most of them touch comes first. */
#ifndef HOOKLINE_UNWIND_UNWINDER_H
#define HOOKLINE_UNWIND_UNWINDER_H

#include "unwind/call_check.h"
#include "unwind/cfa_program.h"
#include "unwind/modules.h"
#include "unwind/recovery.h"
#include "unwind/rule.h"
#include "unwind/trail.h"

struct unwinder {
    struct rule_cache rules;
    struct registers registers; /* of the frame that the walk has reached */
    struct registers callee;    /* scratch for one step */
    unsigned stack_switches_left;
    struct modules modules;
    struct memory memory;
    struct cfa_machine machine;
    struct call_checks checks;
    struct recovery recovery;
    struct trail trail;
};

#endif
