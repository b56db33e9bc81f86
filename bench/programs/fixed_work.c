/* Does as many hundredths of a fixed amount of work as its argument says. */
#include <stdlib.h>

enum { STEPS_A_HUNDREDTH = 300000 };

int main(int argc, char **argv)
{
    double value = 1;
    for (long steps = strtol(argv[argc - 1], NULL, 10) * STEPS_A_HUNDREDTH; steps > 0; steps--)
        value = 1 / (1 + value);
    return value < 0;
}
