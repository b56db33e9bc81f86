/* Named regions in C. From the repository's root, after `make`:
 *
 *   cc -O2 -g examples/regions.c -Ibuild/include -Lbuild/lib -Wl,-rpath,"$PWD/build/lib" -lhookline
 *   build/bin/hookline run ./a.out
 *   build/bin/hookline report --view regions
 */
#include <hookline.h>
#include <stdio.h>

enum { LIMIT = 20 * 1000 * 1000 };

static char is_composite[LIMIT];

static void strike_multiples(long prime)
{
    HOOKLINE_SCOPE("strike multiples"); /* ends with the enclosing block */
    for (long n = prime * prime; n < LIMIT; n += prime)
        is_composite[n] = 1;
}

int main(void)
{
    hookline_begin("sieve");
    for (long n = 2; n * n < LIMIT; n++)
        if (!is_composite[n])
            strike_multiples(n);
    hookline_end("sieve");

    hookline_begin("count");
    long primes = 0;
    for (long n = 2; n < LIMIT; n++)
        primes += !is_composite[n];
    hookline_end("count");

    printf("%ld primes below %d\n", primes, LIMIT);
    return 0;
}
