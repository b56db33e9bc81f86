/* Leaves five nested frames 1,000 times by exception and 1,000 times by longjmp.
 * Must print "ok"; a tool must count 5,000 calls each of throw_from and jump_from. */
#include <csetjmp>
#include <cstdio>
#include <ctime>
#include <stdexcept>

#define NOINLINE __attribute__((noinline))

static volatile double sink;

NOINLINE void busy_work(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10;
    while (clock() < end)
        for (int i = 0; i < 500000; i++)
            sink += i * 0.5;
}

static std::jmp_buf restart;
static volatile int destroyed, caught, jumped, returned;

struct Guard {
    ~Guard()
    {
        destroyed = destroyed + 1;
    }
};

NOINLINE void throw_from(int depth)
{
    Guard guard;
    if (depth == 1)
        throw std::runtime_error("retry");
    if (depth > 1)
        throw_from(depth - 1);
    returned = 1;
}

NOINLINE void jump_from(int depth)
{
    if (depth == 1)
        std::longjmp(restart, 1);
    if (depth > 1)
        jump_from(depth - 1);
    returned = 1;
}

NOINLINE int culprit()
{
    for (int round = 0; round < 1000; round++) {
        try {
            throw_from(5); // HERE
        } catch (const std::runtime_error &) {
            caught = caught + 1;
        }
    }
    if (setjmp(restart) != 0)
        jumped = jumped + 1;
    if (jumped < 1000)
        jump_from(5);
    return (caught != 1000) + (destroyed != 5000) + (jumped != 1000) + returned;
}

NOINLINE int solve()
{
    busy_work();
    int failures = culprit();
    if (failures)
        printf("FAILED: %d checks\n", failures);
    return failures;
}

int main()
{
    if (solve())
        return 1;
    puts("ok");
    return 0;
}
