/* Libraries that come and go, and the paths and identities under which they are registered. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"
#include "unwind/address_space.h"

enum { MANY_LIBRARIES = 1000, RELOADS = 2000, WANTED_SAMPLES = 2000, ALARM_MICROSECONDS = 200 };

typedef void plugin_function(void (*note)(const void *), void (*next)(void));

/* Returns the registered module of the library's frame. */
static FRAME const struct registered_module *sample_inside(void *library)
{
    CHECK(library != NULL);
    plugin_function *call = (plugin_function *)(uint64_t)dlsym(library, "plugin_call");
    forget_callers();
    NOTE_CALLER();
    call(note_caller, sample_here);
    check_callers_from(2);
    CHECK(frame_module(sample.frames[1]) < registered_count);
    return &registered[frame_module(sample.frames[1])];
}

static bool is_file(const struct registered_module *module, const char *name)
{
    char path[PATH_MAX];
    return realpath(name, path) != NULL && strcmp(module->path, path) == 0;
}

static void two_libraries_at_one_address(void)
{
    const char *names[] = {"./small.so", "./large.so"};
    const struct registered_module *first[2];
    uint32_t slots = 0, modules = 0, shared_addresses = 0;
    void *last_address = NULL;
    for (unsigned i = 0; i < RELOADS; i++) {
        void *library = dlopen(names[i % 2], RTLD_NOW);
        const struct registered_module *module = sample_inside(library);
        if (i < 2) {
            CHECK(is_file(module, names[i]) && module->identity.build_id_bytes > 0);
            first[i] = module;
            slots = own_address_space()->slot_count;
            modules = registered_count;
        }
        CHECK(module == first[i % 2]);
        shared_addresses += dlsym(library, "plugin_call") == last_address;
        last_address = dlsym(library, "plugin_call");
        dlclose(library);
    }
    CHECK(registered_count == modules && own_address_space()->slot_count == slots);
    if (shared_addresses == 0)
        puts("note: this system never put the two libraries at one address");
}

static void library_without_build_id(void)
{
    void *library = dlopen("./no_id.so", RTLD_NOW);
    const struct registered_module *module = sample_inside(library);
    struct stat file;
    CHECK(stat("no_id.so", &file) == 0 && is_file(module, "no_id.so"));
    CHECK(module->identity.build_id_bytes == 0);
    CHECK(module->identity.file_bytes == (uint64_t)file.st_size);
    CHECK(module->identity.modified_ns / 1000000000 == (uint64_t)file.st_mtime);
    dlclose(library);
}

static void library_without_search_table(void)
{
    void *library = dlopen("./no_index.so", RTLD_NOW);
    CHECK(is_file(sample_inside(library), "no_index.so"));
    dlclose(library);
}

static void library_linked_for_a_fixed_address(void)
{
    void *library = dlopen("./prelinked.so", RTLD_NOW);
    CHECK(is_file(sample_inside(library), "prelinked.so"));
    dlclose(library);
}

static void library_in_another_namespace(void)
{
    if (strverscmp(gnu_get_libc_version(), "2.35") < 0) {
        puts("skipped dlmopen: before glibc 2.35 the loader lists only the first namespace");
        return;
    }
    void *library = dlmopen(LM_ID_NEWLM, "./large.so", RTLD_NOW);
    CHECK(is_file(sample_inside(library), "large.so"));
    dlclose(library);
}

static void copy_file(const char *from, const char *to)
{
    static char bytes[1 << 18];
    FILE *source = fopen(from, "rb"), *copy = fopen(to, "wb");
    CHECK(source != NULL && copy != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, source);
    CHECK(feof(source) && fwrite(bytes, 1, size, copy) == size);
    CHECK(fclose(source) == 0 && fclose(copy) == 0);
}

static void a_thousand_libraries(void)
{
    static void *libraries[MANY_LIBRARIES];
    char name[32];
    for (unsigned i = 0; i < MANY_LIBRARIES; i++) {
        snprintf(name, sizeof name, "./copy%u.so", i);
        copy_file("small.so", name);
        libraries[i] = dlopen(name, RTLD_NOW);
    }
    for (unsigned i = 0; i < MANY_LIBRARIES; i++) {
        snprintf(name, sizeof name, "./copy%u.so", i);
        CHECK(is_file(sample_inside(libraries[i]), name));
        CHECK(unlink(name) == 0 && dlclose(libraries[i]) == 0);
    }
}

static atomic_uint sample_count, whole_count;

static void count_sample(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)details;
    sample_context(context);
    whole_count += sample.stack.whole;
    sample_count++;
    set_alarm(ALARM_MICROSECONDS);
}

static void ignore_caller(const void *address)
{
    (void)address;
}

static void spin(void)
{
    for (volatile int i = 0; i < 20000; i++) {
    }
}

static void allow_alarms(int how)
{
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    pthread_sigmask(how, &alarms, NULL);
}

static void *reload_until_sampled(void *name)
{
    adopt_thread();
    allow_alarms(SIG_UNBLOCK);
    while (sample_count < WANTED_SAMPLES) {
        void *library = dlopen(name, RTLD_NOW);
        CHECK(library != NULL);
        ((plugin_function *)(uint64_t)dlsym(library, "plugin_call"))(ignore_caller, spin);
        dlclose(library);
    }
    allow_alarms(SIG_BLOCK);
    return NULL;
}

/* A sample is cut when it needs the table while another thread is writing it. */
static void sampling_while_threads_reload(void)
{
    if (lacks_process_vm_readv("reloading on several threads"))
        return;
    char *names[] = {"./small.so", "./large.so", "./no_id.so"};
    pthread_t threads[3];
    uint32_t modules = registered_count;
    handle_signal(SIGALRM, count_sample, 0);
    allow_alarms(SIG_BLOCK);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, reload_until_sampled, names[i]) == 0);
    set_alarm(ALARM_MICROSECONDS);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    set_alarm(0);
    printf("%u of %u samples were whole\n", whole_count, sample_count);
    CHECK(whole_count > sample_count / 2);
    CHECK(registered_count <= modules + 2); /* the loader and the vDSO */
    CHECK(own_address_space()->slot_count < 40);
}

int main(void)
{
    RUN(two_libraries_at_one_address);
    RUN(library_without_build_id);
    RUN(library_without_search_table);
    RUN(sampling_while_threads_reload);
    RUN(library_linked_for_a_fixed_address);
    RUN(library_in_another_namespace);
    RUN(a_thousand_libraries);
    return 0;
}
