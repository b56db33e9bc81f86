/* Does what its arguments say, in order. +NAME enters, -NAME leaves, NAME=VALUE sets a variable and
 * raise:N sends a signal; act() has the other words. A list of words with commas runs elsewhere:
 * team3:LIST on three OpenMP threads, team3.2:LIST on the last of them, pthread:LIST, fork:LIST. */
#include <drhook.h>
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../measured/spin.h"

void c_drhook_prof_(void);
void c_drhook_watch_(const int *active, const char *name, const void *address, const int *bytes,
                     const int *aborts, const int *key, const int *count, const int *traces,
                     size_t length);

static _Thread_local double handles[128]; /* by the name's first letter */
static volatile double zero, huge = 1e308, sink;

static void perform(char *word);

static void *perform_list(void *list)
{
    char *copy = strdup(list), *rest = copy;
    for (char *word; (word = strsep(&rest, ","));)
        perform(word);
    free(copy);
    return NULL;
}

static void on_team(int size, int only, char *list)
{
#pragma omp parallel num_threads(size)
    if (only < 0 || omp_get_thread_num() == only)
        perform_list(list);
}

static void on_pthread(char *list)
{
    pthread_t thread;
    pthread_create(&thread, NULL, perform_list, list);
    pthread_join(thread, NULL);
}

static void in_child(char *list)
{
    fflush(stdout);
    if (fork() == 0) {
        alarm(10);
        perform_list(list);
        exit(0);
    }
    int status;
    wait(&status);
    printf("child %d\n", status);
}

static void *hook_for_ever(void *unused)
{
    for (;;)
        perform_list("+W,-W");
    return unused;
}

/* Another thread is then nearly always checking it. */
static void watch_busily(void)
{
    static char block[1 << 20];
    const int yes = 1, no = 0, bytes = sizeof block;
    c_drhook_watch_(&yes, "block", block, &bytes, &yes, &no, &bytes, &no, 5);
    pthread_t thread;
    pthread_create(&thread, NULL, hook_for_ever, NULL);
    usleep(5000);
}

static void say_handled(int number)
{
    (void)number;
    _exit(write(1, "handled\n", 8) == 8 ? 9 : 1);
}

static void print_state(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "SigCgt", 6) || !strncmp(line, "SigIgn", 6) ||
            !strncmp(line, "Threads", 7))
            fputs(line, stdout);
    if (status)
        fclose(status);
    struct rlimit core;
    getrlimit(RLIMIT_CORE, &core);
    printf("Core: %d\n", core.rlim_cur == core.rlim_max);
}

static void take_time(double (*action)(double))
{
    double start = wall_seconds();
    action(0.05);
    printf("took %f\n", wall_seconds() - start);
}

static double work(double seconds)
{
    return spin(seconds);
}

static double rest(double seconds)
{
    for (double end = wall_seconds() + seconds; wall_seconds() < end;)
        usleep(5000);
    return seconds;
}

#define ON(name, action)                                                                           \
    if (strcmp(word, name) == 0)                                                                   \
    action

static void act(const char *word)
{
    ON("spin", take_time(work));
    ON("sleep", take_time(rest));
    ON("divide", sink = 1 / zero);
    ON("untrap", fedisableexcept(FE_ALL_EXCEPT));
    ON("invalid", sink = zero / zero);
    ON("overflow", sink = huge * huge);
    ON("segv", *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1);
    ON("grow",
       (void)mmap(NULL, 8 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
    ON("handle", signal(SIGTERM, say_handled));
    ON("state", print_state());
    ON("tree", drhook_calltree());
    ON("save", c_drhook_prof_());
    ON("keep", sink = link("drhook.prof.1", "early"));
    ON("watch", watch_busily());
    ON("up", sink = chdir(".."));
}

static void perform(char *word)
{
    char *list = strchr(word, ':');
    if (*word == '+' || *word == '-')
        Dr_Hook(word + 1, *word == '-', &handles[word[1] & 127], NULL, 0, 0, 0);
    else if (strchr(word, '='))
        putenv(word);
    else if (!list)
        act(word);
    else if (!strncmp(word, "team", 4))
        on_team(word[4] - '0', word[5] == '.' ? word[6] - '0' : -1, list + 1);
    else if (!strncmp(word, "pthread", 7))
        on_pthread(list + 1);
    else if (!strncmp(word, "fork", 4))
        in_child(list + 1);
    else
        raise((int)strtol(list + 1, NULL, 10));
}

int main(int count, char **words)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++)
        perform(words[i]);
    return 0;
}
