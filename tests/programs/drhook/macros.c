/* All of drhook.h. It is compiled as C and as C++. */
#include <drhook.h>
#include <stdio.h>
#include <stdlib.h>

static int early(int leaves)
{
    DRHOOK_START(early);
    if (leaves) {
        DRHOOK_RETURN(0);
        return 1;
    }
    DRHOOK_END();
    return 0;
}

static void descend(int depth)
{
    DRHOOK_START_RECUR(descend, depth);
    DRHOOK_START_BY_STRING_RECUR("by string", depth);
    if (depth < 3)
        descend(depth + 1);
    DRHOOK_END_RECUR(0, depth);
    DRHOOK_RETURN_RECUR(0, depth);
    return;
    DRHOOK_END_RECUR(0, depth);
}

static void own_abort(const char *file, int line, const char *text)
{
    fprintf(stderr, "own abort at %s:%d: %s\n", file, line, text);
}

int main(int count, char **words)
{
    drhook_init(count, words);
    DRHOOK_START_BY_STRING("main@home");
    printf("%d %d %d\n", drhook_active(), early(0), early(1));
    descend(0);
    DRHOOK_START(shifted);
    DRHOOK_END(16 + count);
    DRHOOK_START(sized);
    drhook_calltree();
    DRHOOK_END_SIZEINFO(12);
    DRHOOK_START();
    DRHOOK_END();
    if (count > 1) {
        drhook_set_abort(own_abort);
        drhook_abort("file.c", 7, "planted");
    }
    DRHOOK_END_DEFAULT();
    return 0;
}
