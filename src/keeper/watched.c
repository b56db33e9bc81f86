/* The life of a watched process: its arena comes, it is looked at, it ends. */
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "arch/clock.h"
#include "base/alloc.h"
#include "endings/call_sites.h"
#include "keeper/resident.h"
#include "link/proc.h"

struct watched *watched_find(const struct keeper *keeper, int pid)
{
    ARRAY_EACH (watched, &keeper->watched)
        if ((*watched)->pid == pid)
            return *watched;
    return NULL;
}

bool watched_supervised(const struct keeper *keeper)
{
    ARRAY_EACH (watched, &keeper->watched)
        if ((*watched)->supervising)
            return true;
    return false;
}

/* Death is seen on the process itself: programs close all their descriptors, and exec. */
struct watched *watched_add(struct keeper *keeper, int pid)
{
    struct watched *watched = watched_find(keeper, pid);
    if (watched)
        return watched;
    watched = alloc_zeroed(1, sizeof *watched);
    *watched = (struct watched){.pid = pid,
                                .death_descriptor = (int)syscall(SYS_pidfd_open, pid, 0),
                                .log_descriptor = -1,
                                .done = true};
    watched->death_is_polled = epoll_ctl(keeper->deaths, EPOLL_CTL_ADD, watched->death_descriptor,
                                         &(struct epoll_event){EPOLLIN, {.ptr = watched}}) == 0;
    ARRAY_PUSH(&keeper->watched, watched);
    return watched;
}

static struct process_info *find_finished(const struct keeper *keeper,
                                          const struct watched *watched)
{
    for (size_t i = keeper->finished.count; i-- > 0;) {
        struct process_info *info = &keeper->finished.items[i].info;
        if (info->pid == watched->arena.header->info.pid &&
            info->first_started_ns == watched->first_started_ns)
            return info;
    }
    return NULL;
}

/* The earlier image lasted until its successor began, and is the same process. */
static void hand_over(struct keeper *keeper, struct watched *watched,
                      struct process_info *successor)
{
    if (!watched->done) {
        watched->seen = successor->started;
        watched->seen_cpu = successor->cpu_before;
        watched_finish(keeper, watched, PROCESS_REPLACED);
    }
    struct process_info *earlier = find_finished(keeper, watched);
    if (earlier && earlier->state == PROCESS_REPLACED) {
        earlier->flags &= ~(uint32_t)PROCESS_SUCCESSOR_UNRECORDED;
        successor->first_started_ns = watched->first_started_ns;
    }
    arena_unmap(&watched->arena);
}

bool watched_adopt_arena(struct keeper *keeper, struct watched *watched, int descriptor)
{
    struct stat status;
    struct arena arena;
    if (fstat(descriptor, &status) != 0 || !arena_map(&arena, descriptor, (size_t)status.st_size))
        return false;
    struct arena_header *header = arena.header;
    if (watched->arena.header)
        hand_over(keeper, watched, &header->info);
    watched->arena = arena;
    watched->done = false;
    keeper->trace.due_ns = 0;
    header->info.hang_after_ns = keeper->settings.hang_after_ns;
    watched->first_started_ns = header->info.first_started_ns;
    watched->seen = header->info.started;
    watched->seen_cpu = header->info.cpu_before;
    watched->resident_bytes = watched->peak_resident_bytes = 0;
    watched->memory_group = memory_group_of(&keeper->memory_groups, watched->pid);
    resident_look(watched, true);
    claiming_inform(keeper, watched);
    return true;
}

static void see(struct watched *watched, const struct proc_status *status)
{
    watched->seen = clock_moment(watched->arena.header->info.flags);
    if (status && cpu_time_ns(status->cpu) > cpu_time_ns(watched->seen_cpu))
        watched->seen_cpu = status->cpu;
    if (status && status->resident_bytes)
        watched->resident_bytes = status->resident_bytes;
    if (watched->resident_bytes > watched->peak_resident_bytes)
        watched->peak_resident_bytes = watched->resident_bytes;
}

static bool runs_another_program(const struct watched *watched)
{
    uint64_t then = watched->arena.header->executable, now = proc_executable(watched->pid);
    return then && now && then != now;
}

/* Returns false if the process has ended. */
static bool observe(struct keeper *keeper, struct watched *watched)
{
    struct proc_status status;
    if (!proc_status(watched->pid, &status))
        return false;
    job_log_follow(watched);
    if (watched->done)
        return !status.ended;
    see(watched, &status);
    if (runs_another_program(watched)) {
        arena_set_flag(&watched->arena, PROCESS_SUCCESSOR_UNRECORDED); /* until it joins */
        watched_finish(keeper, watched, PROCESS_REPLACED);
    } else {
        resident_look(watched, true);
    }
    return !status.ended;
}

static void read_peak_memory(struct watched *watched)
{
    char text[4096];
    proc_read(watched->pid, "status", text, sizeof text);
    const char *line = strstr(text, "\nVmHWM:");
    if (line && !runs_another_program(watched))
        watched->peak_resident_bytes = strtoull(line + strlen("\nVmHWM:"), NULL, 10) * 1024;
}

struct process_info watched_info_now(struct watched *watched)
{
    read_peak_memory(watched);
    struct process_info info = watched->arena.header->info;
    info.resident_bytes = watched->resident_bytes;
    info.peak_resident_bytes = watched->peak_resident_bytes;
    info.program[sizeof info.program - 1] = '\0';
    if (info.state == PROCESS_RUNNING) {
        info.seen = watched->seen;
        info.cpu = watched->seen_cpu;
    }
    return info;
}

struct packed_image watched_pack(struct watched *watched)
{
    resident_look(watched, !runs_another_program(watched));
    resident_publish(watched);
    size_t capacity = arena_used_bytes(&watched->arena);
    void *body = alloc_zeroed(capacity, 1);
    size_t body_bytes = arena_snapshot(&watched->arena, body, capacity);
    struct process_info info = watched_info_now(watched);
    struct packed_image image = records_pack(&info, body, body_bytes);
    free(body);
    return image;
}

void watched_unpack(struct keeper *keeper, const struct watched *watched,
                    const struct process_info *info, struct image *image)
{
    size_t capacity = arena_used_bytes(&watched->arena);
    void *body = alloc_zeroed(capacity, 1);
    image_unpack(image, info, body, arena_snapshot(&watched->arena, body, capacity));
    image->info.program[sizeof info->program - 1] = '\0';
    call_sites_name(image, &keeper->reader.shelf);
    free(body);
}

void watched_finish(struct keeper *keeper, struct watched *watched, enum process_state state)
{
    tracing_drain(keeper, watched, true);
    free(watched->rings.items);
    watched->rings = (__typeof__(watched->rings)){0};
    struct packed_image image = watched_pack(watched);
    if (image.info.state == PROCESS_RUNNING)
        image.info.state = state;
    if (image.info.state == PROCESS_VANISHED)
        deaths_examine(watched, &image.info);
    records_keep(keeper, image);
    drhook_files_write(keeper, watched, &image.info);
    if (tracebacks_queue(keeper, watched, &image.info))
        keeper->save_due_ns = 0;
    blocked_free(watched->blocked);
    resident_free(watched->resident);
    crowding_free(watched->crowding);
    stalls_free(watched->stalls);
    watched->stalls = NULL;
    watched->blocked = NULL;
    watched->resident = NULL;
    watched->crowding = NULL;
    watched->done = true;
}

static void remove_at(struct keeper *keeper, size_t index)
{
    struct watched *watched = keeper->watched.items[index];
    if (!watched->done) {
        struct proc_status status;
        see(watched, proc_status(watched->pid, &status) ? &status : NULL);
        watched_finish(keeper, watched, PROCESS_VANISHED);
        if (!watched_supervised(keeper))
            keeper->save_due_ns = 0;
    } else if (watched->arena.header) {
        struct process_info *last = find_finished(keeper, watched);
        if (last && last->state == PROCESS_REPLACED) {
            deaths_examine(watched, last);
            keeper->unsaved = true;
        }
    }
    if (watched->arena.header)
        arena_unmap(&watched->arena);
    if (watched->death_descriptor >= 0)
        close(watched->death_descriptor);
    if (watched->log_descriptor >= 0)
        close(watched->log_descriptor);
    free(watched);
    keeper->watched.items[index] = keeper->watched.items[--keeper->watched.count];
}

/* In the order of their deaths: a launcher kills the other ranks within a millisecond. */
void watched_remove_dead(struct keeper *keeper)
{
    for (struct epoll_event death; epoll_wait(keeper->deaths, &death, 1, 0) == 1;) {
        size_t index = 0;
        while (keeper->watched.items[index] != death.data.ptr)
            index++;
        epoll_ctl(keeper->deaths, EPOLL_CTL_DEL, keeper->watched.items[index]->death_descriptor,
                  NULL);
        remove_at(keeper, index);
    }
}

void watched_observe_all(struct keeper *keeper)
{
    for (size_t i = keeper->watched.count; i-- > 0;)
        if (!observe(keeper, keeper->watched.items[i]) &&
            !keeper->watched.items[i]->death_is_polled)
            remove_at(keeper, i);
    watched_remove_dead(keeper);
}
