/* Each way of doing I/O, on a file of its own. The first argument chooses the scene. */
#define _GNU_SOURCE
#include <aio.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#include "hookline.h"

#define ROUTINE static __attribute__((noipa))

static char block[5000];
static volatile size_t hundred = 100;

static int create(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_TRUNC, 0640);
}

static void put(int file, size_t bytes)
{
    assert(write(file, block, bytes) == (ssize_t)bytes);
}

ROUTINE void posix(void)
{
    struct iovec parts[] = {{block, 30}, {block, 70}};
    char small[200];
    int file = create("posix");
    put(file, 100);
    assert(pwrite(file, block, 100, 100) == 100 && pwritev(file, parts, 2, 200) == 100);
    assert(pwritev2(file, parts, 2, 300, 0) == 100 && writev(file, parts, 2) == 100);
    assert(read(file, small, hundred) == 100 && readv(file, parts, 2) == 100);
    assert(pread(file, small, hundred, 350) == 50 && preadv(file, parts, 2, 0) == 100);
    assert(fsync(file) == 0 && pread(file, small, 1, -1) == -1 && errno == EINVAL);
    int copy = create("copy"), later = create("asynchronous");
    assert(copy_file_range(file, &(off_t){0}, copy, NULL, 400, 0) == 400);
    struct aiocb request = {.aio_fildes = later, .aio_buf = block, .aio_nbytes = 77};
    assert(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        usleep(100);
    assert(aio_return(&request) == 77);
    close(file);
}

ROUTINE void descriptors(void)
{
    int first = create("first"), second = create("second"), pair[2];
    int copy = fcntl(first, F_DUPFD, 0);
    put(copy, 1);
    dup2(second, copy);
    put(copy, 20);
    close(first);
    fclose(fdopen(second, "w"));
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && pair[0] == first && pair[1] == second);
    put(pair[0], 300);
    put(pair[1], 300);
    pid_t child = vfork();
    if (!child) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Vfork): as Python and shells do
        dup2(create("childs"), copy);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    put(copy, 4000);
    put(create("=odd, \"name\"\n\xff"), 5);
}

ROUTINE void streams(void)
{
    FILE *file = fopen("stdio", "w+"), *wide = fopen("wide", "w");
    for (int i = 0; i < 3000; i++) {
        fprintf(file, "%d\n", i);
        fputs("text\n", file);
        putc_unlocked('c', file);
        fwrite("\n", 1, 1, file);
        fwprintf(wide, L"%d\n", i);
    }
    rewind(file);
    char word[16], *line = NULL;
    while (fscanf(file, "%15s", word) == 1 && getc(file) && fgets(word, sizeof word, file))
        assert(getline(&line, &(size_t){0}, file) > 0), free(line), line = NULL;
    fclose(file);
    fclose(wide);
    fputs("never closed", fopen("unclosed", "w"));
    printf("to the end\n");
}

static int shared;
static _Atomic int finished;

ROUTINE void on_alarm(int number)
{
    (void)number;
    put(shared, 3);
}

ROUTINE void at_thread_end(void *unused)
{
    (void)unused;
    put(shared, 7);
}

ROUTINE void *write_until_cancelled(void *unused)
{
    pthread_key_t key;
    pthread_key_create(&key, at_thread_end);
    pthread_setspecific(key, block);
    for (int i = 0; i < 20000; i++)
        put(shared, 2);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    finished++;
    assert(read(open("fifo", O_RDWR), block, 1) < 0);
    return unused;
}

ROUTINE void interrupted(void)
{
    pthread_t threads[2];
    shared = open("shared", O_WRONLY | O_CREAT | O_APPEND, 0600);
    mkfifo("fifo", 0600);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, write_until_cancelled, NULL);
    for (int i = 0; i < 20000; i++)
        put(shared, 1);
    signal(SIGALRM, SIG_IGN);
    while (finished < 2)
        usleep(1000);
    for (int i = 0; i < 2; i++) {
        void *result;
        pthread_cancel(threads[i]);
        assert(pthread_join(threads[i], &result) == 0 && result == PTHREAD_CANCELED);
    }
}

ROUTINE void log_lines(int flushed)
{
    FILE *file = fopen("lines", "w");
    for (int i = 0; i < 200000; i++) {
        fprintf(file, "%d\n", i);
        if (flushed)
            fflush(file);
    }
    fclose(file);
}

ROUTINE void many_files(int count)
{
    for (int i = 0; i < count; i++) {
        char path[32];
        sprintf(path, "part%d", i);
        int file = create(path);
        put(file, 10);
        close(file);
        unlink(path);
    }
}

int main(int count, char **words)
{
    if (count == 1) {
        hookline_begin("raw");
        posix();
        hookline_end("raw");
        descriptors();
        streams();
    } else if (!strcmp(words[1], "interrupted")) {
        interrupted();
    } else if (!strcmp(words[1], "many")) {
        many_files((int)strtol(words[2], NULL, 10));
    } else {
        log_lines(!strcmp(words[1], "flushed"));
    }
}
