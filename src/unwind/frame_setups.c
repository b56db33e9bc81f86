#include "unwind/frame_setups.h"

#include "unwind/unwinder.h"

enum { KERNEL_BYTES = 256 * 1024, GENERATED_FUNCTION_BYTES = 2048, BYTES_A_WORK = 16 };

static struct range code_before(uint64_t address, uint64_t lowest, uint64_t bytes)
{
    return (struct range){address - lowest > bytes ? address - bytes : lowest, address};
}

static void remember(struct frame_setups *setups, struct known_setup found)
{
    for (uint32_t i = 0; i < setups->filled && i < FRAME_SETUP_CACHE; i++) {
        struct known_setup *known = &setups->known[i];
        if (known->serial == found.serial && known->served.low == found.served.low) {
            *known = found;
            return;
        }
    }
    setups->known[setups->filled++ % FRAME_SETUP_CACHE] = found;
}

struct frame_setup frame_setups_find(struct unwinder *unwinder, const struct callee *callee)
{
    uint64_t address = callee->address;
    if (callee->serial == 0) /* generated code may change at any time */
        return processor_last_frame_setup(&unwinder->memory,
                                          code_before(address, 0, GENERATED_FUNCTION_BYTES));

    struct frame_setups *setups = &unwinder->recovery.setups;
    for (uint32_t i = 0; i < setups->filled && i < FRAME_SETUP_CACHE; i++)
        if (setups->known[i].serial == callee->serial &&
            range_holds(setups->known[i].served, address))
            return setups->known[i].setup;

    struct range code = code_before(address, callee->code.low, KERNEL_BYTES);
    struct frame_setup setup = processor_last_frame_setup(&unwinder->memory, code);
    uint64_t searched_from = setup.end != 0 ? setup.end : code.low;
    recovery_charge(&unwinder->recovery, (address - searched_from) / BYTES_A_WORK);
    struct range served = {setup.end != 0 ? setup.end : callee->code.low, address + 1};
    remember(setups, (struct known_setup){served, callee->serial, setup});
    return setup;
}
