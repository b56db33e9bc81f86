/* Prints the CPU time to open each given module and to name addresses spread over all its code. */
#include <stdio.h>
#include <time.h>

#include "fixture.h"

enum { LOOKUPS = 50000 };

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        clock_t start = clock();
        struct fixture module = fixture_open(argv[i]);
        double open_s = seconds_since(start);
        start = clock();
        uint64_t code_bytes = module.code_end - module.code_start;
        for (uint64_t n = 0; n < LOOKUPS; n++)
            fixture_holder(module.symbols, module.code_start + code_bytes * n / LOOKUPS);
        printf("%s: open %.3f s, %d lookups %.3f s\n", argv[i], open_s, LOOKUPS,
               seconds_since(start));
        fixture_close(&module);
    }
    return 0;
}
