/* For libFuzzer: the instrumenter does not crash, changes nothing the second time, and is undone
 * exactly. docs/instrument.md has the command. */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "instrument/clean.h"
#include "instrument/instrument.h"

static void try_style(const struct source *source, const struct style *style)
{
    struct outcome first = {0}, second = {0}, checked = {0}, copied = {0};
    byte_array restored = {0};
    instrument_check(source, style, &checked);
    instrument_source(source, style, true, &copied);
    instrument_source(source, style, false, &first);
    struct source changed = *source;
    if (first.hooked) {
        changed.bytes = first.bytes.items;
        changed.size = first.bytes.count;
        instrument_source(&changed, style, false, &second);
        assert(!second.hooked && !second.is_unreadable);
    }
    clean_source(&changed, false, &restored);
    assert(memmem(source->bytes, source->size, "!<hookline", 10) ||
           (restored.count == source->size &&
            memcmp(restored.items, source->bytes, source->size) == 0));
    free(restored.items);
    outcome_free(&first);
    outcome_free(&second);
    outcome_free(&checked);
    outcome_free(&copied);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const styles[] = {"hookline", "drhook", "oft"};
    static const char *const paths[] = {"free.F90", "fixed.F"};
    byte_array bytes = {0};
    source_append(&bytes, (const char *)data, size);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct source source;
        source_name(&source, paths[i]);
        source.bytes = bytes.items;
        source.size = size;
        try_style(&source, style_named(styles[size % COUNT_OF(styles)]));
    }
    free(bytes.items);
    return 0;
}
