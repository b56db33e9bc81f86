/* Finds the words on a stack that point into code. */
#ifndef HOOKLINE_UNWIND_STACK_SCAN_H
#define HOOKLINE_UNWIND_STACK_SCAN_H

#include "unwind/call_check.h"

/* The slots from `low` upwards: at most `words` of them, and none past the known stack. */
struct range stack_scan_slots(const struct unwinder *unwinder, uint64_t low, uint64_t words);

/* Takes slots off the low end of `slots` until one holds such a word, which is then just below
 * `slots->low`. It gives up at unreadable memory, and when recovery has done all the work it may.
 */
bool stack_scan_next(struct unwinder *unwinder, struct range *slots, uint64_t *word);

/* Like call_check, for a word that lies `distance_bytes` up the callee's frame. */
enum call_verdict stack_scan_judge(struct unwinder *unwinder, uint64_t word,
                                   const struct callee *callee, uint64_t distance_bytes);

#endif
