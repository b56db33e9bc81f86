/* Calls that come before the recording is on, as from other libraries' constructors. Starting it
 * there could deadlock in an allocator that was itself compiled with -pg. Any thread or signal
 * handler may add. */
#ifndef HOOKLINE_RUNTIME_EARLY_CALLS_H
#define HOOKLINE_RUNTIME_EARLY_CALLS_H

#include <stdint.h>

void early_calls_add(uint64_t caller, uint64_t callee);

/* Both addresses are 0 for the calls that found no room. */
typedef void early_call_receiver(uint64_t caller, uint64_t callee, uint64_t count);

/* Each call is handed over only once. */
void early_calls_hand_over(early_call_receiver *receive);

#endif
