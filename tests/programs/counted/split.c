/* GCC splits `checked` in two, and its start jumps to the rest. */
#include <stdio.h>

static volatile int sink;

int checked(int number)
{
    if (__builtin_expect(number % 4, 1))
        return 0;
    for (int i = 0; i < number % 50; i++) {
        if (sink == -1)
            printf("%d %d\n", i, number);
        if (sink == -2)
            printf("%d: %d\n", i, number);
        if (sink == -3)
            printf("%d, %d\n", i, number);
    }
    return sink;
}

int main(int count, char **words)
{
    int (*volatile not_inlined)(int) = checked;
    for (int i = 0; i < 100; i++)
        not_inlined(i);
    return words[1] ? checked(count) + checked(count + 1) : 0;
}
