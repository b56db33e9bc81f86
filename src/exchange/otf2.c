/* An OTF2 archive. Each thread is a location, and each function in use a region. The library is
 * loaded only here, so that compute nodes need not have it. */
#include "base/text.h"
#include "exchange/exporter.h"

#ifdef HOOKLINE_OTF2_LIBRARY

#include <dlfcn.h>
#include <otf2/otf2.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "exchange/events.h"

static void *library;
static OTF2_ErrorCode first_error;

#define OTF2(name, ...) ((__typeof__(OTF2_##name) *)dlsym(library, "OTF2_" #name))(__VA_ARGS__)

enum { WORLD, ALL_LOCATIONS = 0, ALL_RANKS = 1 };

struct transfer {
    struct trace_end at;
    bool arrives;
    uint32_t peer, tag; /* the first is an index of a process */
    uint64_t bytes;
};

struct archive {
    OTF2_Archive *file;
    OTF2_GlobalDefWriter *definitions;
    const struct selection *selection;
    struct trace_summary summary;
    struct text_numbering strings;
    struct pair_numbering regions, nodes;
    ARRAY(struct transfer) transfers;
    size_t next_transfer;
    /* Of the thread that is being written. */
    OTF2_EvtWriter *events;
    uint32_t process, thread;
    uint64_t now_ns;
};

static OTF2_ErrorCode note_error(void *data, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS)
        first_error = code;
    return code;
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)data, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

static OTF2_StringRef string(struct archive *archive, const char *text)
{
    char *printable = text_printable(text ? text : "");
    size_t known = archive->strings.texts.count;
    uint32_t number = text_number(&archive->strings, printable);
    if (number == known)
        OTF2(GlobalDefWriter_WriteString, archive->definitions, number, printable);
    free(printable);
    return number;
}

static OTF2_StringRef numbered(struct archive *archive, const char *noun, int number)
{
    char *text = alloc_format("%s %d", noun, number);
    OTF2_StringRef reference = string(archive, text);
    free(text);
    return reference;
}

static OTF2_RegionRef region(struct archive *archive, const struct trace_event *event)
{
    const struct profile *profile = archive->selection->profile;
    uint32_t index = event_function(profile, event);
    size_t known = archive->regions.keys.count;
    uint32_t number = pair_number(&archive->regions, index, event->kind);
    if (number < known)
        return number;
    const struct profile_function *function = &profile->functions.items[index];
    OTF2_StringRef name = string(archive, function->name);
    OTF2_Paradigm paradigm = event->kind == TRACE_SAMPLE ? OTF2_PARADIGM_SAMPLING
                             : event->kind == TRACE_MPI  ? OTF2_PARADIGM_MPI
                                                         : OTF2_PARADIGM_USER;
    OTF2(GlobalDefWriter_WriteRegion, archive->definitions, number, name, name, string(archive, ""),
         OTF2_REGION_ROLE_FUNCTION, paradigm, OTF2_REGION_FLAG_NONE,
         string(archive, function->file), function->line, 0);
    return number;
}

static int by_place_and_time(const void *first, const void *second)
{
    const struct transfer *a = first, *b = second;
    return a->at.process != b->at.process ? COMPARE(a->at.process, b->at.process)
           : a->at.thread != b->at.thread ? COMPARE(a->at.thread, b->at.thread)
           : a->at.ns != b->at.ns         ? COMPARE(a->at.ns, b->at.ns)
                                          : COMPARE(b->arrives, a->arrives);
}

/* A message is stored with its sender, but OTF2 wants it among the events of both ends. */
static void gather_transfers(struct archive *archive)
{
    ARRAY_EACH (process, &archive->selection->processes) {
        struct profile_trace trace =
            profile_trace(archive->selection->profile, &archive->summary, *process);
        ARRAY_EACH (message, &trace.messages) {
            if (!events_have_message(archive->selection, message))
                continue;
            ARRAY_PUSH(&archive->transfers,
                       (struct transfer){message->sent, false, message->received.process,
                                         (uint32_t)message->tag, message->bytes});
            ARRAY_PUSH(&archive->transfers,
                       (struct transfer){message->received, true, message->sent.process,
                                         (uint32_t)message->tag, message->bytes});
        }
        profile_trace_free(&trace);
    }
    ARRAY_SORT(&archive->transfers, by_place_and_time);
}

/* Writes the transfers up to a time. One that leaves just then belongs to the next call. */
static uint64_t advance(struct archive *archive, uint64_t ns)
{
    for (; archive->next_transfer < archive->transfers.count; archive->next_transfer++) {
        const struct transfer *next = &archive->transfers.items[archive->next_transfer];
        if (next->at.process != archive->process || next->at.thread != archive->thread ||
            next->at.ns > ns || (next->at.ns == ns && !next->arrives))
            break;
        if (next->arrives)
            OTF2(EvtWriter_MpiRecv, archive->events, NULL, next->at.ns, next->peer, WORLD,
                 next->tag, next->bytes);
        else
            OTF2(EvtWriter_MpiSend, archive->events, NULL, next->at.ns, next->peer, WORLD,
                 next->tag, next->bytes);
    }
    return archive->now_ns = ns > archive->now_ns ? ns : archive->now_ns;
}

static void write_events(struct archive *archive, const struct profile_trace *trace, size_t *next)
{
    ARRAY(const struct trace_event *) open = {0};
    for (;;) {
        const struct trace_event *event =
            *next < trace->events.count && trace->events.items[*next].thread == archive->thread
                ? &trace->events.items[*next]
                : NULL;
        if (open.count && (!event || open.items[open.count - 1]->end_ns <= event->start_ns)) {
            const struct trace_event *ended = open.items[--open.count];
            OTF2(EvtWriter_Leave, archive->events, NULL, advance(archive, ended->end_ns),
                 region(archive, ended));
        } else if (event) {
            OTF2(EvtWriter_Enter, archive->events, NULL, advance(archive, event->start_ns),
                 region(archive, event));
            ARRAY_PUSH(&open, event);
            ++*next;
        } else {
            break;
        }
    }
    advance(archive, UINT64_MAX);
    free(open.items);
}

static void write_thread(struct archive *archive, const struct profile_trace *trace, size_t *next)
{
    OTF2_LocationRef location = archive->thread * (UINT64_C(1) << 32) + archive->process;
    uint64_t count = 0;
    archive->now_ns = 0;
    archive->events = OTF2(Archive_GetEvtWriter, archive->file, location);
    if (!archive->events)
        return;
    while (*next < trace->events.count && trace->events.items[*next].thread < archive->thread)
        ++*next;
    if (selection_has_thread(archive->selection, archive->thread))
        write_events(archive, trace, next);
    OTF2(EvtWriter_GetNumberOfEvents, archive->events, &count);
    OTF2(Archive_CloseEvtWriter, archive->file, archive->events);
    OTF2(Archive_CloseDefWriter, archive->file,
         OTF2(Archive_GetDefWriter, archive->file, location));
    OTF2(GlobalDefWriter_WriteLocation, archive->definitions, location,
         numbered(archive, "thread", (int)archive->thread), OTF2_LOCATION_TYPE_CPU_THREAD, count,
         archive->process);
}

/* One that is not chosen stays empty, so that the ranks keep their numbers. */
static void write_process(struct archive *archive, const struct profile_process *process,
                          bool chosen)
{
    OTF2_StringRef name = string(archive, process->node);
    size_t known = archive->nodes.keys.count, next = 0;
    uint32_t node = pair_number(&archive->nodes, name, 0) + 1;
    if (node > known)
        OTF2(GlobalDefWriter_WriteSystemTreeNode, archive->definitions, node, name,
             string(archive, "node"), 0);
    OTF2(GlobalDefWriter_WriteLocationGroup, archive->definitions, archive->process,
         numbered(archive, "rank", process->rank), OTF2_LOCATION_GROUP_TYPE_PROCESS, node,
         OTF2_UNDEFINED_LOCATION_GROUP);
    struct profile_trace trace = {0};
    if (chosen)
        trace = profile_trace(archive->selection->profile, &archive->summary, process);
    for (archive->thread = 0;
         !archive->thread || (chosen && archive->thread < process->threads.count);
         archive->thread++)
        write_thread(archive, &trace, &next);
    profile_trace_free(&trace);
}

static void write_ranks(struct archive *archive)
{
    const struct selection *selection = archive->selection;
    ARRAY(uint64_t) members = {0};
    size_t next = 0;
    ARRAY_EACH (process, &selection->profile->processes) {
        if (process->rank == NO_RANK)
            break;
        bool chosen =
            next < selection->processes.count && selection->processes.items[next] == process;
        next += chosen;
        archive->process = (uint32_t)members.count;
        ARRAY_PUSH(&members, archive->process);
        write_process(archive, process, chosen);
    }
    OTF2_StringRef name = string(archive, "MPI_COMM_WORLD");
    for (OTF2_GroupRef group = ALL_LOCATIONS; group <= ALL_RANKS; group++)
        OTF2(GlobalDefWriter_WriteGroup, archive->definitions, group, name,
             group == ALL_RANKS ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
             OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, (uint32_t)members.count, members.items);
    OTF2(GlobalDefWriter_WriteComm, archive->definitions, WORLD, name, ALL_RANKS,
         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    free(members.items);
}

static void fill(struct archive *archive)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    char *description = events_describe(&archive->summary);
    OTF2(Archive_SetDescription, archive->file, description);
    free(description);
    OTF2(Archive_SetFlushCallbacks, archive->file, &flushing, NULL);
    OTF2(Archive_SetSerialCollectiveCallbacks, archive->file);
    if (first_error || !(archive->definitions = OTF2(Archive_GetGlobalDefWriter, archive->file)))
        return;
    OTF2(Archive_OpenEvtFiles, archive->file);
    OTF2(Archive_OpenDefFiles, archive->file);
    OTF2(GlobalDefWriter_WriteClockProperties, archive->definitions, 1000000000, 0,
         archive->summary.end_ns, archive->summary.started_epoch_ns);
    OTF2_StringRef machine = string(archive, "machine");
    OTF2(GlobalDefWriter_WriteSystemTreeNode, archive->definitions, 0, machine, machine,
         OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    gather_transfers(archive);
    write_ranks(archive);
    OTF2(Archive_CloseEvtFiles, archive->file);
    OTF2(Archive_CloseDefFiles, archive->file);
}

static bool write_folder(const struct report *report, const char *folder)
{
    if (!(library = dlopen(HOOKLINE_OTF2_LIBRARY, RTLD_NOW))) {
        complain("%s; install OTF2 3, or use --to perfetto", dlerror());
        return false;
    }
    if (mkdir(folder, 0777) != 0) /* the library cannot replace an archive */
        return export_complain(folder);
    OTF2(Error_RegisterCallback, note_error, NULL);
    struct archive archive = {.selection = &report->selection,
                              .summary = profile_trace_summary(report->profile)};
    archive.file =
        OTF2(Archive_Open, folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
             OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive.file)
        fill(&archive);
    OTF2(Archive_Close, archive.file);
    text_numbering_free(&archive.strings);
    pair_numbering_free(&archive.regions);
    pair_numbering_free(&archive.nodes);
    free(archive.transfers.items);
    if (first_error)
        complain("cannot write %s: %s; choose another place with -o", folder,
                 OTF2(Error_GetDescription, first_error));
    else
        events_warn(&archive.summary);
    return !first_error;
}

#else

static bool write_folder(const struct report *report, const char *folder)
{
    (void)report, (void)folder;
    complain("this Hookline was built without OTF2 3 (Debian: libopen-trace-format2-dev); use --to "
             "perfetto");
    return false;
}

#endif

const struct exporter otf2_exporter = {
    .name = "otf2",
    .help = "the timeline with messages, for Vampir; PATH is a new folder",
    .needs = HOLDS_RECORDING,
    .write = write_folder};
