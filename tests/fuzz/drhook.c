/* For libFuzzer: any bytes give either processes or a problem. docs/import.md has the command. */
#include <assert.h>
#include <stdint.h>

#include "import/formats.h"
#include "import/ranks.h"

static void check_costs(const struct builder *builder)
{
    ARRAY_EACH (process, &builder->processes) {
        assert(process->rank >= 0 && process->rank < builder->expected_ranks);
        ARRAY_EACH (cost, &process->costs)
            assert(cost->context && cost->context <= builder->contexts.keys.count &&
                   cost->thread < process->threads.count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input;
    struct builder builder = {.accepts_partial = size % 2};
    input_from_bytes(&input, "drhook.prof.1", data, size);
    bool is_read = drhook_format.read(&input, &builder);
    assert(is_read == !input.problem);
    char *problem = is_read ? import_ranks_settle(&builder) : NULL;
    if (is_read && !problem)
        check_costs(&builder);
    free(problem);
    builder_free(&builder);
    input_close(&input);
    return 0;
}
