/* The Trace Event Format, the JSON that Perfetto opens. Its times are microseconds. */
#include <inttypes.h>

#include "base/alloc.h"
#include "exchange/events.h"
#include "exchange/exporter.h"

struct writer {
    FILE *out;
    const struct selection *selection;
    uint64_t events, messages;
};

static void print_text(FILE *out, const char *key, const char *text)
{
    json_t *value = json_from_text(text);
    fprintf(out, "\"%s\":", key);
    json_dumpf(value, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

static void print_time(FILE *out, const char *key, uint64_t ns)
{
    fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

/* IDs count from 1, since Perfetto takes 0 for the kernel's idle task. */
static void open_event(struct writer *writer, char phase, size_t process, uint32_t thread,
                       const char *name)
{
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"pid\":%zu,\"tid\":%" PRIu32 ",",
            writer->events++ ? "," : "", phase, process + 1, thread + 1);
    print_text(writer->out, "name", name);
}

/* Frees the label. */
static void print_label(struct writer *writer, const char *kind, size_t process, uint32_t thread,
                        char *label)
{
    open_event(writer, 'M', process, thread, kind);
    fputs(",\"args\":{", writer->out);
    print_text(writer->out, "name", label);
    fputs("}}", writer->out);
    free(label);
}

static void print_slice(struct writer *writer, size_t process, const struct trace_event *event)
{
    static const char *const kinds[TRACE_KIND_COUNT] = {"region", "mpi", "sample", "wait"};
    const struct profile *profile = writer->selection->profile;
    FILE *out = writer->out;
    open_event(writer, 'X', process, event->thread,
               profile->functions.items[event_function(profile, event)].name);
    print_time(out, "ts", event->start_ns);
    print_time(out, "dur", event->end_ns - event->start_ns);
    fprintf(out, ",\"cat\":\"%s\",\"args\":{\"calls\":%" PRIu32, kinds[event->kind], event->calls);
    if (event->kind == TRACE_MPI)
        fprintf(out, ",\"bytes\":%" PRIu64, event->bytes);
    if (event->kind == TRACE_MPI && event->peer >= 0)
        fprintf(out, ",\"peer\":%" PRId32, event->peer);
    if (event->kind == TRACE_MPI && event->tag >= 0)
        fprintf(out, ",\"tag\":%" PRId32, event->tag);
    fputs(event->flags & TRACE_UNFINISHED ? ",\"unfinished\":true}}" : "}}", out);
}

/* Each end binds to the slice around it, so the arrival is put just inside its call. */
static void print_arrow(struct writer *writer, const struct trace_message *message)
{
    const struct trace_end *sent = &message->sent, *received = &message->received;
    writer->messages++;
    open_event(writer, 's', sent->process, sent->thread, "message");
    print_time(writer->out, "ts", sent->ns);
    fprintf(writer->out, ",\"cat\":\"mpi\",\"id\":%" PRIu64 "}", writer->messages);
    open_event(writer, 'f', received->process, received->thread, "message");
    print_time(writer->out, "ts", received->ns - (received->ns > sent->ns));
    fprintf(writer->out, ",\"cat\":\"mpi\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", writer->messages);
}

static void print_process(struct writer *writer, const struct trace_summary *summary,
                          const struct profile_process *process)
{
    struct profile *profile = writer->selection->profile;
    size_t index = (size_t)(process - profile->processes.items);
    print_label(writer, "process_name", index, 0,
                alloc_format("rank %d%s", process->rank, summary->is_traced ? "" : " (sampled)"));
    struct profile_trace trace = profile_trace(profile, summary, process);
    ARRAY_EACH (event, &trace.events) {
        if (!selection_has_thread(writer->selection, event->thread))
            continue;
        if (event == trace.events.items || event->thread != event[-1].thread)
            print_label(writer, "thread_name", index, event->thread,
                        alloc_format("thread %d", event->thread));
        print_slice(writer, index, event);
    }
    ARRAY_EACH (message, &trace.messages)
        if (events_have_message(writer->selection, message))
            print_arrow(writer, message);
    profile_trace_free(&trace);
}

static void print(FILE *out, const void *content)
{
    const struct report *report = content;
    struct writer writer = {.out = out, .selection = &report->selection};
    struct trace_summary summary = profile_trace_summary(report->profile);
    fputs("{\"traceEvents\":[", out);
    ARRAY_EACH (process, &report->selection.processes)
        print_process(&writer, &summary, *process);
    fputs("\n],\"displayTimeUnit\":\"ns\",\"otherData\":{", out);
    char *description = events_describe(&summary);
    print_text(out, "description", description);
    free(description);
    fputs("}}\n", out);
    events_warn(&summary);
}

static bool write_file(const struct report *report, const char *path)
{
    return export_file(path, print, report);
}

const struct exporter perfetto_exporter = {.name = "perfetto",
                                           .help = "the timeline with messages, for Perfetto",
                                           .needs = HOLDS_RECORDING,
                                           .write = write_file};
