/* Plays the scenes that the arguments name. Most plant a delay on one rank, and every rank says
 * when it entered and left the scene's calls. With no argument, MPI is never called. */
#include <hookline.h>
#include <string.h>

#include "said.h"

#define DELAY_S 0.2

static int value;
static volatile int sink;

APART static void dawdle(void)
{
    SLEEP_FOR(DELAY_S);
}

#define COMPUTE_FOR(seconds, steps)                                                                \
    for (double end = wall_seconds() + (seconds); wall_seconds() < end;)                           \
        for (int step = 0; step < (steps); step++)                                                 \
    sink++

APART static void crunch(void)
{
    COMPUTE_FOR(DELAY_S, 100000);
}

APART static void fidget(void)
{
    COMPUTE_FOR(200e-6, 5000);
}

APART static void line_up(void)
{
    TIMED(MPI_Barrier(WORLD));
}

INLINED void send_to(int peer)
{
    MPI_Send(&value, 1, MPI_INT, peer, 0, WORLD);
}

INLINED void receive_from(int peer)
{
    MPI_Recv(&value, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Scenes for two ranks. */

APART static void late_sender(void)
{
    hookline_begin("step");
    hookline_begin("halo");
    if (rank == 1) {
        crunch();
        TIMED(MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD));
    } else {
        TIMED(MPI_Recv(&value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE)); /* late-sender */
    }
    hookline_end("halo");
    hookline_end("step");
}

APART static void late_receiver(void)
{
    if (rank == 0) {
        dawdle();
        TIMED(MPI_Recv(&value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE));
    } else {
        TIMED(MPI_Ssend(&value, 1, MPI_INT, 0, 0, WORLD));
    }
}

APART static void late_to_reduce(void)
{
    if (rank == 1)
        crunch();
    TIMED(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, WORLD));
}

APART static void polled_request(void)
{
    if (rank == 1) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD));
        return;
    }
    MPI_Request request;
    int done = 0;
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &request);
    TIMED(while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE));
}

APART static void polled_probe(void)
{
    if (rank == 0) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD));
        return;
    }
    int found = 0;
    TIMED(while (!found) MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE));
    receive_from(0);
}

APART static void polled_sleepily(void)
{
    if (rank == 0) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD));
        return;
    }
    int found = 0;
    TIMED(while (MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE), !found) SLEEP_FOR(1e-3));
    receive_from(0);
}

/* The copy has the world's members, and has seen fewer calls. */
APART static void late_on_a_copy(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    line_up();
    if (rank == 1)
        dawdle();
    TIMED(MPI_Barrier(copy));
    MPI_Comm_free(&copy);
}

APART static void large_transfer(void)
{
    enum { BYTES = 64 << 20, ROUNDS = 4 };
    static char buffer[BYTES];
    memset(buffer, rank, BYTES);
    for (int round = 0; round < ROUNDS; round++) {
        line_up();
        if (rank == 0)
            TIMED(MPI_Send(buffer, BYTES, MPI_CHAR, 1, 0, WORLD));
        else
            TIMED(MPI_Recv(buffer, BYTES, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE));
    }
    CHECK(buffer[BYTES - 1] == 0);
}

/* Nothing is sent back, since a round trip takes a time slice when ranks share a core. */
APART static void brief_waits(void)
{
    for (int round = 0; round < 2000; round++) {
        if (rank == 1) {
            fidget();
            TIMED(MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD));
        } else {
            TIMED(MPI_Recv(&value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE));
        }
    }
}

/* Each rank talks to itself, which is brief on any machine. In one round it talks to the other. */
APART static void rare_wait(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        int rare = round == rounds / 2, peer = rare ? 1 - rank : rank, incoming;
        MPI_Request request;
        if (rare)
            line_up();
        if (rare && rank == 1)
            dawdle();
        double entered = wall_seconds();
        MPI_Isend(&round, 1, MPI_INT, peer, 0, WORLD, &request);
        MPI_Recv(&incoming, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (rare)
            fprintf(said, "%s %.7f %.7f\n", __func__, entered, wall_seconds());
        CHECK(incoming == round);
    }
}

static void many_calls(void)
{
    rare_wait(35000);
}

static void a_million_calls(void)
{
    rare_wait(350000);
}

static void quick_meetings(void)
{
    for (int round = 0; round < 10; round++)
        line_up();
}

APART static void balanced(void)
{
    for (int round = 0; round < 4; round++) {
        dawdle();
        TIMED(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, WORLD));
    }
}

/* Scenes for three ranks. */

APART static void late_to_barrier(void)
{
    if (rank == 2)
        dawdle();
    TIMED(MPI_Barrier(WORLD));
}

APART static void reversed_receive(MPI_Comm pair)
{
    if (rank == 2) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 1, 0, pair));
    } else {
        TIMED(MPI_Recv(&value, 1, MPI_INT, 0, 0, pair, MPI_STATUS_IGNORE));
    }
}

APART static void reversed_reduce(MPI_Comm pair)
{
    if (rank == 2)
        dawdle();
    TIMED(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, pair));
}

/* World ranks 2 and 1 are ranks 0 and 1 of the pair. World rank 0 sleeps through it. */
APART static void reversed(void)
{
    MPI_Comm pair;
    TIMED(MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &pair));
    if (rank == 0) {
        SLEEP_FOR(2 * DELAY_S);
        return;
    }
    reversed_receive(pair);
    reversed_reduce(pair);
    TIMED(MPI_Comm_free(&pair));
}

/* The late message is neither the first nor the last of the requests. */
APART static void one_of_several(void)
{
    if (rank == 0) {
        int sources[] = {1, 2, 1}, values[LENGTH(sources)];
        MPI_Request requests[LENGTH(sources)];
        MPI_Status statuses[LENGTH(sources)];
        for (int i = 0; i < LENGTH(sources); i++)
            MPI_Irecv(&values[i], 1, MPI_INT, sources[i], 0, WORLD, &requests[i]);
        TIMED(MPI_Waitall(LENGTH(sources), requests, statuses));
    } else if (rank == 1) {
        TIMED(send_to(0), send_to(0));
    } else {
        dawdle();
        TIMED(send_to(0));
    }
}

APART static void wildcard(void)
{
    if (rank == 1) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 2, 42, WORLD));
    } else if (rank == 2) {
        TIMED(MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE));
    }
}

/* Rank 0 waits for rank 1, which waits for rank 2. */
APART static void chain(void)
{
    if (rank == 2) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD));
        return;
    }
    TIMED(MPI_Recv(&value, 1, MPI_INT, rank + 1, 0, WORLD, MPI_STATUS_IGNORE));
    if (rank == 1)
        send_to(0);
}

static int last_rank_leaves_late;

static void late_to_finalize(void)
{
    last_rank_leaves_late = 1;
}

APART static void finalize(void)
{
    if (last_rank_leaves_late && rank == ranks - 1)
        dawdle();
    TIMED(MPI_Finalize());
}

static void play(const char *name)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
#define SCENE(name) {QUOTED(name), name}
        SCENE(late_sender),    SCENE(late_receiver),    SCENE(late_to_reduce),
        SCENE(polled_request), SCENE(polled_probe),     SCENE(large_transfer),
        SCENE(brief_waits),    SCENE(many_calls),       SCENE(a_million_calls),
        SCENE(quick_meetings), SCENE(balanced),         SCENE(late_to_barrier),
        SCENE(reversed),       SCENE(one_of_several),   SCENE(wildcard),
        SCENE(chain),          SCENE(late_to_finalize), SCENE(polled_sleepily),
        SCENE(late_on_a_copy),
    };
    int scene = 0;
    while (scene < LENGTH(scenes) && strcmp(scenes[scene].name, name))
        scene++;
    CHECK(scene < LENGTH(scenes));
    line_up();
    scenes[scene].play();
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return 0;
    double entered = wall_seconds();
    MPI_Init(&argc, &argv);
    double left = wall_seconds();
    join_world();
    fprintf(said, "init %.7f %.7f\n", entered, left);
    for (int word = 1; word < argc; word++)
        play(argv[word]);
    finalize();
    return 0;
}
