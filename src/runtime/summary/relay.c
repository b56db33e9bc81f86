#include "runtime/summary/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "arch/clock.h"
#include "runtime/signals/signal_set.h"

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        RAW_CALL(SYS_close, *descriptor);
    *descriptor = -1;
}

bool relay_open(struct relay *relay)
{
    for (int i = 0; i < RELAY_STREAMS; i++) {
        int ends[] = {-1, -1};
        RAW_CALL(SYS_pipe2, ends, O_CLOEXEC);
        relay->outlets[i] = ends[0];
        relay->inlets[i] = ends[1];
    }
    return relay->inlets[0] >= 0 && relay->inlets[1] >= 0;
}

void relay_close(struct relay *relay)
{
    for (int i = 0; i < RELAY_STREAMS; i++) {
        close_end(&relay->inlets[i]);
        close_end(&relay->outlets[i]);
    }
}

/* A stream that no one reads, or that has reached its size limit, must not end the program. */
static long write_without_signals(int stream, const char *bytes, long length)
{
    uint64_t mask = signal_mask_change(SIG_BLOCK, signal_bit(SIGPIPE) | signal_bit(SIGXFSZ));
    long written = RAW_CALL(SYS_write, stream, bytes, length);
    if (written == -EPIPE || written == -EFBIG) {
        uint64_t raised = signal_bit(written == -EPIPE ? SIGPIPE : SIGXFSZ);
        struct timespec no_wait = {0};
        RAW_CALL(SYS_rt_sigtimedwait, &raised, NULL, &no_wait, sizeof raised);
    }
    signal_mask_change(SIG_SETMASK, mask);
    return written;
}

static void write_all(int stream, const char *bytes, long length)
{
    while (length > 0) {
        long written = write_without_signals(stream, bytes, length);
        if (written > 0) {
            bytes += written;
            length -= written;
        } else if (written == -EAGAIN) {
            struct pollfd full = {stream, POLLOUT, 0};
            RAW_CALL(SYS_ppoll, &full, 1, NULL, NULL, 0);
        } else if (written != -EINTR) {
            return;
        }
    }
}

static bool copy_part(int *outlet, int stream)
{
    char bytes[PIPE_BUF];
    long length = RAW_CALL(SYS_read, *outlet, bytes, sizeof bytes);
    if (length <= 0 && length != -EINTR)
        close_end(outlet);
    write_all(stream, bytes, length);
    return length > 0;
}

bool relay_copy(struct relay *relay, uint64_t patience_ns)
{
    for (int i = 0; i < RELAY_STREAMS; i++)
        close_end(&relay->inlets[i]);
    bool copied = false;
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + patience_ns;
    while (relay->outlets[0] >= 0 || relay->outlets[1] >= 0) {
        struct pollfd waiting[] = {{relay->outlets[0], POLLIN, 0}, {relay->outlets[1], POLLIN, 0}};
        struct timespec left =
            timespec_from_ns(saturating_difference(deadline_ns, clock_ns(CLOCK_MONOTONIC)));
        long ready = RAW_CALL(SYS_ppoll, waiting, RELAY_STREAMS, &left, NULL, 0);
        if (ready <= 0 && ready != -EINTR)
            break;
        for (int i = 0; i < RELAY_STREAMS; i++)
            if (waiting[i].revents)
                copied |= copy_part(&relay->outlets[i], STDOUT_FILENO + i);
    }
    return copied;
}
