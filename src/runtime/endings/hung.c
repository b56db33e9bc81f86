/* The end of a process whose job has hung, as --kill-on-hang asks. */
#include "arch/system_calls.h"
#include "runtime/core/process.h"
#include "runtime/endings/endings.h"
#include "runtime/endings/last_words.h"

void endings_end_if_hung(const ucontext_t *context)
{
    static struct ending_item ending;
    if (!process_is_recorded() ||
        !__atomic_load_n(&process.arena.header->must_end, __ATOMIC_ACQUIRE) ||
        !ending_claim(MANNER_ABRUPT, context))
        return;
    last_words_draft(&ending, ENDING_EXIT, context);
    ending.exit_code = HUNG_EXIT_CODE;
    ending_conclude(&ending, HUNG_EXIT_CODE, 0);
    RAW_CALL(SYS_exit_group, HUNG_EXIT_CODE);
}
