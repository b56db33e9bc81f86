/* Millions of very short regions, used in the way that its first argument names. */
#include <hookline.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spin.h"

enum { ROUNDS = 200000, PARTS = 100 };

/* A chain of multiplications, of about a nanosecond for each step. */
APART static void work(int steps)
{
    static _Thread_local unsigned long value = 3;
    for (int i = 0; i < steps; i++)
        value *= value | 1;
    __asm__ volatile("" : : "r"(value));
}

static void short_call(const char *name, int steps)
{
    hookline_begin(name);
    work(steps);
    hookline_end(name);
}

/* The two regions do the same work in all, but one of them has a rhythm. */
static void take_turns(int rounds)
{
    HOOKLINE_SCOPE("loop");
    for (int i = 0; i < rounds; i++) {
        HOOKLINE_SCOPE("pair");
        short_call("even", 100);
        short_call("uneven", i % 4 ? 50 : 250);
    }
}

/* On a busy machine, some of these call paths still get through without losing the core. */
static void rhythm(int rounds)
{
    for (int part = 0; part < PARTS; part++) {
        char name[32];
        snprintf(name, sizeof name, "part %d", part);
        hookline_begin(name);
        take_turns(rounds / PARTS);
        hookline_end(name);
    }
}

static void rarely_long(const char *name, bool sleeps)
{
    HOOKLINE_SCOPE("loop");
    double long_s = 0;
    for (int i = 0; i < ROUNDS; i++) {
        short_call("innocent", 10);
        hookline_begin(name);
        if (i == ROUNDS * 3 / 4) {
            double start = wall_seconds();
            if (sleeps)
                usleep(200 * 1000);
            else
                spin(0.1);
            long_s = wall_seconds() - start;
        }
        hookline_end(name);
    }
    printf("%s %f\n", name, long_s);
}

static void paused(void)
{
    rhythm(ROUNDS);
    hookline_pause();
    rhythm(ROUNDS / 4);
    hookline_resume();
    rhythm(ROUNDS);
}

static void crash(void)
{
    HOOKLINE_SCOPE("loop");
    for (int i = 0;; i++) {
        HOOKLINE_SCOPE("pair");
        HOOKLINE_SCOPE("fatal");
        if (i == ROUNDS)
            abort();
    }
}

int main(int count, char **words)
{
    const char *how = count > 1 ? words[1] : "";
    if (strcmp(how, "rarely-long") == 0) {
        rarely_long("computes", false);
        rarely_long("sleeps", true);
    } else if (strcmp(how, "paused") == 0) {
        paused();
    } else if (strcmp(how, "crash") == 0) {
        crash();
    } else if (strcmp(how, "team") == 0) {
#pragma omp parallel num_threads(2)
        rhythm(ROUNDS);
    } else {
        rhythm(ROUNDS);
        for (int i = 0; i < 200; i++)
            short_call("longer", 5000);
    }
}
