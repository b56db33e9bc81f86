/* For libFuzzer: any bytes give either processes or a problem. The seeds choose the reader, and
 * FUZZ_EXE names the program of gmon.out. docs/import.md has the command. */
#include <assert.h>
#include <stdint.h>

#include "import/formats.h"
#include "import/ranks.h"

static void check_costs(const struct builder *builder)
{
    assert(builder->processes.count);
    ARRAY_EACH (process, &builder->processes) {
        assert(process->rank >= 0 && process->rank < builder->expected_ranks);
        ARRAY_EACH (cost, &process->costs)
            assert(cost->context && cost->context <= builder->contexts.keys.count &&
                   cost->thread < process->threads.count);
    }
}

static void finish(const struct import_format *format, struct builder *builder)
{
    char *problem = format->finish(builder);
    problem = problem ? problem : import_ranks_settle(builder);
    if (!problem)
        check_costs(builder);
    free(problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input;
    struct builder builder = {.executable = getenv("FUZZ_EXE"), .accepts_partial = size % 2};
    input_from_bytes(&input, "profile", data, size);
    const struct import_format *format = import_format_of(&input);
    if (format && (builder.executable || !format->needs_executable)) {
        bool is_read = format->read(&input, &builder);
        assert(is_read == !input.problem);
        if (is_read)
            finish(format, &builder);
    }
    builder_free(&builder);
    input_close(&input);
    return 0;
}
