/* Three functions share the CPU time 5 : 3 : 2. The argument is the total, in seconds. */
#include <stdlib.h>

#include "spin.h"

static double total_s = 1;

PHASE(large, 0.5 * total_s)
PHASE(medium, 0.3 * total_s)
PHASE(small, 0.2 * total_s)

APART static void both_lesser(void)
{
    medium();
    small();
    fflush(stdout);
}

int main(int count, char **words)
{
    if (count > 1)
        total_s = strtod(words[1], NULL);
    large();
    both_lesser();
    return 0;
}
