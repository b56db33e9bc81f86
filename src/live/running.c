#include "live/running.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "link/keeper_link.h"
#include "store/run_folder.h"

#define ANSWER_INTERVAL_NS (50 * NS_PER_MS)

static void forget_silent_nodes(struct running *running)
{
    ARRAY_EACH (node, &running->silent_nodes)
        free(*node);
    running->silent_nodes.count = 0;
}

bool running_is_whole_session(const struct running *running)
{
    char *path = alloc_format("%s/" RUN_ID_FILE, running->folder);
    bool whole = access(path, F_OK) == 0;
    free(path);
    return whole;
}

record_files running_records(const struct running *running)
{
    record_files files = record_list(running->folder);
    bool more = running_is_whole_session(running);
    for (int number = 2; more; number++) {
        char *folder = alloc_format(LATER_LAUNCH_FORMAT, running->folder, number);
        more = access(folder, F_OK) == 0;
        record_files later = record_list(folder);
        ARRAY_EACH (file, &later)
            ARRAY_PUSH(&files, *file);
        free(later.items);
        free(folder);
    }
    return files;
}

static bool is_silent(const struct running *running, const char *node)
{
    ARRAY_EACH (silent, &running->silent_nodes)
        if (strcmp(*silent, node) == 0)
            return true;
    return false;
}

/* Those whose last record still had a running process. */
static void list_other_nodes(struct running *running)
{
    forget_silent_nodes(running);
    record_files files = running_records(running);
    ARRAY_EACH (file, &files)
        if (!file->damage && !(file->header.flags & RECORD_FINAL) &&
            strcmp(file->header.node, running->session->node) != 0 &&
            !is_silent(running, file->header.node))
            ARRAY_PUSH(&running->silent_nodes, alloc_text(file->header.node));
    record_list_free(&files);
}

bool running_has_other_nodes(struct running *running)
{
    list_other_nodes(running);
    bool any = running->silent_nodes.count;
    forget_silent_nodes(running);
    return any;
}

bool running_answered(const struct running *running, const char *node)
{
    return running->has_ordered && !is_silent(running, node) &&
           (running->has_keeper_here || strcmp(node, running->session->node) != 0);
}

static char *refuse_foreign(const char *folder, uid_t owner)
{
    const struct passwd *user = getpwuid(owner);
    return alloc_format("%s belongs to %s; only that user can look into it while it runs", folder,
                        user ? user->pw_name : "another user");
}

char *running_open(struct running *running, const char *folder)
{
    *running = (struct running){.folder = alloc_text(folder),
                                .session = alloc_zeroed(1, sizeof *running->session)};
    struct run_owner owner;
    running->session_folder = run_find_session(folder, &owner);
    if (!running->session_folder)
        return alloc_format(
            "%s is not the folder of a running job; name one that hookline run made", folder);
    if (owner.user != geteuid())
        return refuse_foreign(folder, owner.user);
    session_reach(running->session, owner.session);
    struct keeper_link link = keeper_connect(running->session);
    keeper_disconnect(link);
    running->has_keeper_here = link.socket >= 0 || link.socket == -EAGAIN;
    if (link.socket == -EPERM)
        return alloc_format("another user holds the name of the keeper of %s; hookline report %s "
                            "shows what has been saved",
                            folder, folder);
    bool runs = running->has_keeper_here || running_has_other_nodes(running);
    return runs ? NULL : alloc_format("%s has ended; hookline report %s shows how", folder, folder);
}

void running_close(struct running *running)
{
    forget_silent_nodes(running);
    free(running->silent_nodes.items);
    free(running->session);
    free(running->session_folder);
    free(running->folder);
}

/* A keeper that hangs up has saved its last record. */
static bool hurry_keeper_here(const struct running *running, uint64_t deadline_ns)
{
    struct keeper_link link = keeper_connect(running->session);
    char done;
    bool answered = !keeper_send(link, REQUEST_ORDERS, NULL, 0) ||
                    keeper_receive(link, &done, sizeof done,
                                   saturating_difference(deadline_ns, clock_ns(CLOCK_MONOTONIC))) ||
                    clock_ns(CLOCK_MONOTONIC) < deadline_ns;
    keeper_disconnect(link);
    return answered;
}

static void drop_nodes_that_answered(struct running *running, uint64_t number)
{
    size_t kept = 0;
    ARRAY_EACH (node, &running->silent_nodes) {
        if (orders_answered(running->session_folder, *node) >= number)
            free(*node);
        else
            running->silent_nodes.items[kept++] = *node;
    }
    running->silent_nodes.count = kept;
}

char *running_order(struct running *running, struct order order, uint64_t patience_ns)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + patience_ns;
    uint64_t number = orders_append(running->session_folder, order);
    if (!number)
        return alloc_format("cannot leave word for the keepers in %s: %s", running->session_folder,
                            strerror(errno));
    running->has_ordered = true;
    bool answered_here = hurry_keeper_here(running, deadline_ns);
    list_other_nodes(running);
    for (;; clock_sleep(ANSWER_INTERVAL_NS)) {
        drop_nodes_that_answered(running, number);
        if (!running->silent_nodes.count || clock_ns(CLOCK_MONOTONIC) >= deadline_ns)
            break;
    }
    /* A node whose processes ended meanwhile owes no answer. */
    if (running->silent_nodes.count) {
        list_other_nodes(running);
        drop_nodes_that_answered(running, number);
    }
    if (!answered_here)
        ARRAY_PUSH(&running->silent_nodes, alloc_text(running->session->node));
    return NULL;
}
