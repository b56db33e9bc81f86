/* Built with -pg and -DSTEP=name. Its resolver and constructor run before Hookline's. */
#ifndef STEP
#define STEP step
#endif

static volatile int sink;

static __attribute__((noinline)) void STEP(void)
{
    sink++;
}

static __attribute__((constructor)) void prepare(void)
{
    STEP();
    sink++;
}

static void chosen(void)
{
    STEP();
    STEP();
    sink++;
}

static __attribute__((used)) void (*choose(void))(void)
{
    return chosen;
}

static void resolved(void) __attribute__((ifunc("choose")));

void enter(void)
{
    resolved();
    sink++;
}
