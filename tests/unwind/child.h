/* A forked child that blocks under a chosen stack. Its addresses are the same as its parent's. */
#ifndef HOOKLINE_TESTS_UNWIND_CHILD_H
#define HOOKLINE_TESTS_UNWIND_CHILD_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shapes.h"

struct child {
    int pid;
    uint64_t pc, sp;
};

static FRAME void block_for_good(void)
{
    for (char byte;;)
        CHECK(read(STDIN_FILENO, &byte, 1) != 0);
}

/* The file holds the call's number, its six arguments, sp and pc. */
static inline bool is_blocked_in_read(struct child *child)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/syscall", child->pid);
    FILE *file = fopen(path, "r");
    if (file == NULL || fgets(line, sizeof line, file) == NULL)
        skip("this system does not show a child's system call");
    fclose(file);
    uint64_t fields[9];
    char *rest = line;
    for (int i = 0; i < 9; i++)
        fields[i] = strtoull(rest, &rest, 0);
    child->sp = fields[7];
    child->pc = fields[8];
    return fields[0] == SYS_read && fields[1] == STDIN_FILENO && child->pc != 0;
}

/* `work` must end in block_for_good. */
static inline struct child start_child(continuation *work)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    struct child child = {.pid = fork()};
    CHECK(child.pid >= 0);
    if (child.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[0], STDIN_FILENO);
        work();
    }
    struct iovec word = {ends, sizeof ends};
    if (process_vm_readv(child.pid, &word, 1, &word, 1, 0) < 0)
        skip("this system does not let a process read its child's memory");
    while (!is_blocked_in_read(&child))
        usleep(1000);
    return child;
}

static inline void end_child(struct child child)
{
    CHECK(kill(child.pid, SIGKILL) == 0 && waitpid(child.pid, NULL, 0) == child.pid);
}

#endif
