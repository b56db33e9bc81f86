#include "runtime/core/tick_scale.h"

#include "arch/clock.h"
#include "runtime/core/process.h"

#define RENEWAL_NS (10 * NS_PER_MS)

static uint64_t scaled(uint64_t value, uint64_t factor)
{
    return (uint64_t)((unsigned __int128)value * factor >> 32);
}

static uint64_t ratio(uint64_t dividend, uint64_t divisor)
{
    return (uint64_t)(((unsigned __int128)dividend << 32) / (divisor ? divisor : 1));
}

static void renew(struct tick_scale *scale)
{
    const struct process_info *info = &process.arena.header->info;
    struct moment now = clock_moment(info->flags);
    uint64_t age_ns = now.ns - info->started.ns, age_ticks = now.ticks - info->started.ticks;
    scale->anchor = (struct moment){process_epoch_ns(info, now.ns), now.ticks};
    scale->ns_per_tick = ratio(age_ns, age_ticks);
    scale->ticks_per_ns = ratio(age_ticks, age_ns);
    scale->renewal_ticks = now.ticks + tick_scale_ticks(scale, RENEWAL_NS);
}

uint64_t tick_scale_epoch_ns(struct tick_scale *scale, uint64_t ticks)
{
    if (ticks >= scale->renewal_ticks)
        renew(scale);
    return ticks >= scale->anchor.ticks
               ? scale->anchor.ns + scaled(ticks - scale->anchor.ticks, scale->ns_per_tick)
               : scale->anchor.ns - scaled(scale->anchor.ticks - ticks, scale->ns_per_tick);
}

uint64_t tick_scale_ticks(const struct tick_scale *scale, uint64_t ns)
{
    return scaled(ns, scale->ticks_per_ns);
}
