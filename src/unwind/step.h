/* From the registers of one frame to those of its caller. */
#ifndef HOOKLINE_UNWIND_STEP_H
#define HOOKLINE_UNWIND_STEP_H

#include "unwind/rule.h"

enum step_result {
    STEP_DONE,
    STEP_ROOT,
    STEP_NO_TABLE,     /* the registers are as they were */
    STEP_UNKNOWN_BASE, /* likewise; a simple rule needs a register that is not known */
    STEP_FAILED,       /* the registers are spoilt */
};

enum step_result step_to_caller(struct unwinder *unwinder, const struct rule *rule,
                                struct registers *registers);

#endif
