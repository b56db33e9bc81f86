#include "merge/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "base/file.h"
#include "format/hash.h"
#include "merge/crew.h"

struct label {
    uint64_t bytes, checksum;
};

/* Of a file. Another version lays its structures out differently. */
static uint64_t checksum_of(const struct channel *channel, const struct parcel *parcel)
{
    if (!channel->crew)
        return 0;
    return hash_bytes(hash_bytes(0, HOOKLINE_VERSION, sizeof HOOKLINE_VERSION), parcel->bytes.items,
                      parcel->bytes.count);
}

/* A file is always ready, so only a socket's wait is limited. */
static bool read_all(int descriptor, void *target, size_t bytes, uint64_t patience_ns)
{
    int limit_ms = patience_ns / NS_PER_MS > INT32_MAX ? -1 : (int)(patience_ns / NS_PER_MS);
    for (size_t done = 0; done < bytes;) {
        ssize_t got = poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, limit_ms) > 0
                          ? read(descriptor, (char *)target + done, bytes - done)
                          : 0;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static bool read_parcel(const struct channel *channel, int descriptor, struct parcel *parcel,
                        uint64_t patience_ns)
{
    struct label label;
    if (!read_all(descriptor, &label, sizeof label, patience_ns) || label.bytes > UINT32_MAX)
        return false;
    ARRAY_EXTEND(&parcel->bytes, label.bytes);
    parcel_rewind(parcel);
    return read_all(descriptor, parcel->bytes.items, label.bytes, patience_ns) &&
           checksum_of(channel, parcel) == label.checksum;
}

static bool send_all(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

/* Each has a name of its own, so that no cache can hold an earlier one in its place. */
static char *path_of(const struct channel *channel, bool is_order, unsigned number)
{
    return alloc_format("%s/%s-%d-%u", channel->crew->folder, is_order ? "order" : "answer",
                        channel->rank, number);
}

bool channel_send(struct channel *channel, const struct parcel *parcel)
{
    struct label label = {parcel->bytes.count, checksum_of(channel, parcel)};
    if (!channel->crew)
        return send_all(channel->socket, &label, sizeof label) &&
               send_all(channel->socket, parcel->bytes.items, parcel->bytes.count);
    char *path = path_of(channel, channel->crew->leads, channel->sent++);
    char *draft_path = file_draft_path(path);
    FILE *draft = fopen(draft_path, "we");
    if (draft) {
        fwrite(&label, sizeof label, 1, draft);
        fwrite(parcel->bytes.items, 1, parcel->bytes.count, draft);
    }
    bool is_sent = draft && file_publish(draft, draft_path, path);
    free(draft_path);
    free(path);
    return is_sent;
}

bool channel_receive(struct channel *channel, struct parcel *parcel, uint64_t patience_ns)
{
    if (!channel->crew)
        return read_parcel(channel, channel->socket, parcel, patience_ns);
    char *path = path_of(channel, !channel->crew->leads, channel->received++);
    uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);
    int descriptor;
    while ((descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0 && errno == ENOENT &&
           crew_pause(channel->crew, started_ns, patience_ns))
        continue;
    bool is_whole = descriptor >= 0 && read_parcel(channel, descriptor, parcel, patience_ns);
    if (descriptor >= 0)
        close(descriptor);
    unlink(path);
    free(path);
    return is_whole;
}
