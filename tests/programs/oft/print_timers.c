/* Does what its arguments say, in order. "1:WORD" is for rank 1 alone.
 *   +NAME, -NAME  begin and end a region      say    print a line through stdio
 *   table         hookline_print_timers       wait   say "ready", and read a line
 *   nap           sleep 0.3 s                 leave  exit with status 7
 * It fails if the call changed errno, raised SIGCHLD or left a child. */
#include <errno.h>
#include <hookline.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static volatile sig_atomic_t child_signals;

static void count_signal(int number)
{
    (void)number;
    child_signals++;
}

static void print_timers(void)
{
    signal(SIGCHLD, count_signal);
    errno = EDOM;
    hookline_print_timers();
    if (errno != EDOM || child_signals || waitpid(-1, NULL, WNOHANG | __WALL) != -1)
        abort();
}

static void obey(const char *word)
{
    if (word[0] == '+') {
        hookline_begin(word + 1);
    } else if (word[0] == '-') {
        hookline_end(word + 1);
    } else if (strcmp(word, "table") == 0) {
        print_timers();
    } else if (strcmp(word, "say") == 0) {
        puts("said");
    } else if (strcmp(word, "nap") == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    } else if (strcmp(word, "wait") == 0) {
        puts("ready");
        fflush(stdout);
        getchar();
    } else {
        exit(7);
    }
}

int main(int count, char **words)
{
    int rank = 0;
#ifdef WITH_MPI
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (int i = 1; i < count; i++) {
        if (words[i][1] != ':')
            obey(words[i]);
        else if (words[i][0] == '0' + rank)
            obey(words[i] + 2);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
