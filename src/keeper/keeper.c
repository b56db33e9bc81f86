#include "keeper/keeper.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "link/launch.h"

#define FIRST_CLIENT_PATIENCE_NS (5 * NS_PER_S)
#define FIRST_CHECKPOINT_NS (NS_PER_S / 2)
#define LOOK_INTERVAL_NS (20 * NS_PER_MS)
#define CORES_INTERVAL_NS (100 * NS_PER_MS) /* the kernel counts idle time in steps of 10 ms */
#define LOOK_ALLOWANCE_NS (15 * NS_PER_MS)

/* Beyond its allowance, each kind of look at the processes takes one part in this many of a core.
 */
enum { LOOK_THRIFT = 500 };

struct chore {
    uint64_t due_ns, spent_ns;
};

struct schedule {
    uint64_t started_ns;
    struct chore look, glance, cores;
    uint64_t checkpoint_due_ns, checkpoint_interval_ns;
    uint64_t random;
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Between a half and the whole, so that nodes write at different times and no program's rhythm
 * matches ours. */
static uint64_t staggered(struct schedule *schedule, uint64_t interval_ns)
{
    schedule->random = hash_word(schedule->random, interval_ns);
    return interval_ns - schedule->random % (interval_ns / 2 + 1);
}

/* Sheds what it inherited from the process that started it. Returns a descriptor for the signals
 * with which a batch system warns of the end. */
static int detach(void)
{
    file_close_above(KEEPER_LISTENER_DESCRIPTOR);
    prctl(PR_SET_NAME, KEEPER_NAME);
    if (chdir("/") != 0)
        complain("cannot leave the current folder");
    cpu_set_t any;
    memset(&any, 0xff, sizeof any);
    sched_setaffinity(0, sizeof any, &any);
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    sigset_t outside;
    sigfillset(&outside);
    sigdelset(&outside, SIGSEGV);
    sigdelset(&outside, SIGBUS);
    sigprocmask(SIG_SETMASK, &outside, NULL);
    sigdelset(&outside, SIGXFSZ); /* raised by our own writes, which then fail */
    sigdelset(&outside, SIGPIPE);
    sigdelset(&outside, SIGCHLD);
    return signalfd(-1, &outside, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void wait_and_serve(struct keeper *keeper, int listener, int signals, uint64_t until_ns)
{
    ARRAY(struct pollfd) waiting = {0};
    ARRAY_PUSH(&waiting, (struct pollfd){signals, POLLIN, 0});
    ARRAY_PUSH(&waiting, (struct pollfd){listener, POLLIN, 0});
    ARRAY_PUSH(&waiting, (struct pollfd){keeper->deaths, POLLIN, 0});
    ARRAY_EACH (connection, &keeper->connections)
        ARRAY_PUSH(&waiting, (struct pollfd){connection->descriptor, POLLIN, 0});
    struct timespec left =
        timespec_from_ns(saturating_difference(until_ns, clock_ns(CLOCK_MONOTONIC)));
    ppoll(waiting.items, waiting.count, &left, NULL);

    struct signalfd_siginfo signal;
    while (waiting.items[0].revents && read(signals, &signal, sizeof signal) > 0)
        keeper->save_due_ns = 0;
    /* A process's last words come before its death. */
    requests_accept(keeper, listener);
    ARRAY_EACH (connection, &keeper->connections)
        requests_serve(keeper, connection);
    watched_remove_dead(keeper);
    free(waiting.items);
}

static void plan_next(struct schedule *schedule, struct chore *chore, uint64_t cpu_before_ns)
{
    chore->spent_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    uint64_t affordable_ns =
        schedule->started_ns +
        LOOK_THRIFT * saturating_difference(chore->spent_ns, LOOK_ALLOWANCE_NS);
    uint64_t soonest_ns = clock_ns(CLOCK_MONOTONIC) + staggered(schedule, LOOK_INTERVAL_NS);
    chore->due_ns = affordable_ns > soonest_ns ? affordable_ns : soonest_ns;
}

static void glance_at_processes(struct keeper *keeper, struct schedule *schedule)
{
    uint64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool any_may_wait = false;
    ARRAY_EACH (watched, &keeper->watched)
        any_may_wait |= !(*watched)->done && blocked_glance(*watched);
    plan_next(schedule, &schedule->glance, cpu_before_ns);
    if (!any_may_wait)
        schedule->glance.due_ns = schedule->look.due_ns;
}

static void look_at_cores(struct keeper *keeper, struct schedule *schedule)
{
    uint64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    crowding_look(keeper);
    plan_next(schedule, &schedule->cores, cpu_before_ns);
    schedule->cores.due_ns += CORES_INTERVAL_NS;
}

static void look_at_processes(struct keeper *keeper, struct schedule *schedule)
{
    uint64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    blocked_sample_all(keeper);
    memory_groups_watch(&keeper->memory_groups);
    plan_next(schedule, &schedule->look, cpu_before_ns);
}

/* The first checkpoints come quickly, so that a job that is killed early leaves something. */
static void save_if_due(struct keeper *keeper, struct schedule *schedule)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    bool checkpoint = now_ns >= schedule->checkpoint_due_ns;
    bool due = checkpoint || now_ns >= requests_save_due_ns(keeper);
    if (due || now_ns >= summaries_due_ns(keeper))
        summaries_save(keeper);
    if (checkpoint) {
        records_save(keeper, schedule->checkpoint_interval_ns > 4 * FIRST_CHECKPOINT_NS);
        schedule->checkpoint_interval_ns =
            least(2 * schedule->checkpoint_interval_ns, keeper->settings.checkpoint_ns);
        schedule->checkpoint_due_ns =
            now_ns + staggered(schedule, schedule->checkpoint_interval_ns);
    } else if (due) {
        records_save(keeper, false);
    }
    tracebacks_tell_queued(keeper);
    requests_answer_waiting(keeper, due);
}

static bool is_idle(const struct keeper *keeper)
{
    return keeper->watched.count == 0 && keeper->connections.count == 0;
}

static void serve(struct keeper *keeper, int listener, int signals)
{
    struct schedule schedule = {.started_ns = clock_ns(CLOCK_MONOTONIC)};
    schedule.random = hash_bytes(schedule.started_ns, keeper->node, sizeof keeper->node);
    schedule.checkpoint_interval_ns = least(FIRST_CHECKPOINT_NS, keeper->settings.checkpoint_ns);
    schedule.checkpoint_due_ns = schedule.started_ns + schedule.checkpoint_interval_ns;
    schedule.look.due_ns = schedule.glance.due_ns = schedule.started_ns + LOOK_INTERVAL_NS / 2;
    poll(&(struct pollfd){listener, POLLIN, 0}, 1, FIRST_CLIENT_PATIENCE_NS / NS_PER_MS);
    do {
        uint64_t chore_due_ns = least(least(schedule.look.due_ns, schedule.glance.due_ns),
                                      least(schedule.checkpoint_due_ns, keeper->trace.due_ns));
        wait_and_serve(
            keeper, listener, signals,
            least(least(chore_due_ns, least(keeper->orders_due_ns, keeper->stalls_due_ns)),
                  requests_save_due_ns(keeper)));
        if (clock_ns(CLOCK_MONOTONIC) >= keeper->trace.due_ns)
            tracing_look(keeper);
        if (clock_ns(CLOCK_MONOTONIC) >= keeper->orders_due_ns)
            obeying_look(keeper);
        if (clock_ns(CLOCK_MONOTONIC) >= schedule.look.due_ns)
            look_at_processes(keeper, &schedule);
        if (clock_ns(CLOCK_MONOTONIC) >= schedule.glance.due_ns)
            glance_at_processes(keeper, &schedule);
        if (clock_ns(CLOCK_MONOTONIC) >= schedule.cores.due_ns)
            look_at_cores(keeper, &schedule);
        if (clock_ns(CLOCK_MONOTONIC) >= keeper->stalls_due_ns)
            stalls_look(keeper);
        save_if_due(keeper, &schedule);
        /* Those who have already connected are still served; any later one starts a new keeper. */
        if (is_idle(keeper) && listener >= 0) {
            shutdown(listener, SHUT_RDWR);
            requests_accept(keeper, listener);
            close(listener);
            listener = -1;
        }
    } while (!is_idle(keeper));
    summaries_save(keeper);
    if (keeper->unsaved)
        records_save(keeper, false);
}

static void release(struct keeper *keeper)
{
    tracing_close(keeper);
    run_claim_release(&keeper->claim);
    ARRAY_EACH (image, &keeper->finished)
        free(image->stored);
    ARRAY_EACH (output, &keeper->outputs) {
        free(output->folder);
        free(output->path);
    }
    ending_reader_free(&keeper->reader);
    pair_numbering_free(&keeper->told);
    memory_groups_free(&keeper->memory_groups);
    ARRAY_EACH (leaver, &keeper->leavers)
        image_free(leaver);
    free(keeper->leavers.items);
    free(keeper->tellings.items);
    free(keeper->summary_batches.items);
    free(keeper->finished.items);
    free(keeper->outputs.items);
    free(keeper->watched.items);
    free(keeper->connections.items);
    free(keeper->save_problem);
}

int keeper_main(int argument_count, char **arguments)
{
    if (argument_count != KEEPER_ARGUMENT_COUNT) {
        complain("the keeper is started by `hookline run`, not by hand");
        return 2;
    }
    struct keeper keeper = {
        .claim = {.session = strtoull(arguments[KEEPER_SESSION], NULL, 16),
                  .earliest_epoch_s = strtoull(arguments[KEEPER_EARLIEST], NULL, 10),
                  .start_folder = arguments[KEEPER_START_FOLDER],
                  .output = arguments[KEEPER_OUTPUT],
                  .program = arguments[KEEPER_PROGRAM]},
        .save_due_ns = UINT64_MAX,
    };
    settings_from_environment(&keeper.settings);
    launch_node_name(keeper.node);
    if (!arguments[KEEPER_WITHOUT_FILES][0])
        run_claim(&keeper.claim);
    int signals = detach();
    keeper.deaths = epoll_create1(EPOLL_CLOEXEC);
    serve(&keeper, KEEPER_LISTENER_DESCRIPTOR, signals);
    release(&keeper);
    return 0;
}
