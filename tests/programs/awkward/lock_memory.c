/* Locks its memory, as latency-sensitive programs do, and then maps more and starts a thread. */
#include "scenario.h"

#include <sys/mman.h>

int main(int count, char **words)
{
    int flags = count > 1 && strcmp(words[1], "future") == 0 ? MCL_FUTURE : 0;
    SHOW(mlockall(MCL_CURRENT | flags));
    SHOW(errno);
    SHOW(mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    REQUIRE(pthread_create(&thread, &attributes, busy_thread, NULL) == 0);
    pthread_join(thread, NULL);
    puts("done");
    return 0;
}
