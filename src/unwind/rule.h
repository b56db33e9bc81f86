/* How to get from the frame at one code address to its caller, in a form that is quick to apply. */
#ifndef HOOKLINE_UNWIND_RULE_H
#define HOOKLINE_UNWIND_RULE_H

#include "unwind/processor.h"

struct unwinder;

enum rule_kind {
    RULE_SIMPLE,    /* the fields of the rule say it all */
    RULE_GENERAL,   /* the unwind table must be read each time */
    RULE_ROOT,      /* there is no caller */
    RULE_SIGNAL,    /* the caller is what a signal interrupted */
    RULE_NO_TABLE,  /* a module's code without an unwind entry */
    RULE_NO_MODULE, /* generated code, or not code at all */
};

enum { RULE_SAVED_LIMIT = 12, RULE_CACHE_SET_BITS = 8, RULE_CACHE_WAYS = 3, RULE_SPANS = 32 };

struct rule {
    uint64_t key;
    uint64_t frame;
    uint32_t serial; /* of a module that could be unloaded, or 0 */
    uint16_t slot;
    uint8_t kind;
    uint8_t cfa_register;
    int32_t cfa_offset;
    bool cfa_dereferenced;
    uint16_t
        reach_words; /* if not 0, all that is saved lies within this many words under the CFA */
    uint32_t saved;  /* a bit for each register that is on the stack */
    uint32_t saved_from_fp; /* those placed from the frame pointer, and not from the CFA */
    int16_t saved_at_word[RULE_SAVED_LIMIT]; /* in the order of the bits */
};

struct rule_cache {
    _Alignas(64) struct rule sets[1 << RULE_CACHE_SET_BITS][RULE_CACHE_WAYS];
    /* Samples seldom interrupt one address twice, but the rule of a hot loop serves all of it. */
    struct rule span_rules[RULE_SPANS];
    struct range spans[RULE_SPANS];
    struct rule built;
    struct range built_span; /* empty if the rule is for one address only */
    uint32_t spans_filled;
};

/* A return address can lie past the end of the function that made the call. */
static inline uint64_t rule_address(uint64_t pc, bool interrupted)
{
    return interrupted ? pc : pc - 1;
}

/* The rule lasts until the next call. It is NULL if the module's number cannot be had just now. */
const struct rule *rule_find(struct unwinder *unwinder, uint64_t pc, bool interrupted);

/* The offset in bytes at which a simple rule has a register that is among its `saved`. */
int64_t rule_saved_offset(const struct rule *rule, unsigned number);

#endif
