/* Nests and repeats a few regions as its argument's random numbers say, some of them within
 * themselves, and prints the name of each that it begins. */
#include <hookline.h>
#include <stdio.h>
#include <stdlib.h>

static void descend(const char *name, int levels)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    hookline_begin(name);
    puts(name);
    for (volatile long work = 20000 + lrand48() % 20000; work > 0; work--)
        continue;
    for (long children = levels ? 1 + lrand48() % 3 : 0; children > 0; children--)
        descend(names[lrand48() % 6], levels - 1);
    hookline_end(name);
}

int main(int count, char **words)
{
    srand48(count > 1 ? strtol(words[1], NULL, 10) : 0);
    descend("whole", 6);
    return 0;
}
