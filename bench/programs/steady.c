/* Works at a steady pace. For each line of input it prints the time and the work done so far. */
#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    for (long rounds = 0;; rounds++) {
        for (volatile int step = 0; step < 100000; step++)
            continue;
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0)
            continue;
        char byte;
        if (read(STDIN_FILENO, &byte, 1) <= 0)
            return 0;
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        printf("%f %ld\n", (double)now.tv_sec + (double)now.tv_nsec / 1e9, rounds);
        fflush(stdout);
    }
}
