/* The doctor's findings, as text or JSON: the answer, then the worst first. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "link/launch.h"
#include "views/page.h"

static const char *const verdict_names[VERDICT_COUNT] = {"failed", "limited", "ok", "absent"};

json_t *finding_add(struct doctor *doctor, const char *check, enum verdict verdict,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vformat(format, arguments);
    va_end(arguments);
    json_t *finding = table_add_row(doctor->findings);
    row_set_text(finding, "check", check);
    row_set_text(finding, "status", verdict_names[verdict]);
    row_set_text(finding, "text", text);
    finding_advise(finding, NULL, NULL, NULL);
    free(text);
    return finding;
}

void finding_advise(json_t *finding, const char *lost, const char *fix, const char *admin_fix)
{
    row_set_text(finding, "lost", lost);
    row_set_text(finding, "fix", fix);
    row_set_text(finding, "admin_fix", admin_fix);
}

static json_t *findings_with(const struct doctor *doctor, enum verdict verdict)
{
    json_t *found = json_array();
    JSON_EACH (finding, doctor->findings)
        if (row_text_is(finding, "status", verdict_names[verdict]))
            json_array_append(found, finding);
    return found;
}

size_t doctor_count(const struct doctor *doctor, enum verdict verdict)
{
    json_t *found = findings_with(doctor, verdict);
    size_t count = json_array_size(found);
    json_decref(found);
    return count;
}

static char *make_answer(const struct doctor *doctor, enum verdict worst, bool is_launched)
{
    char *text;
    size_t length;
    FILE *out = alloc_checked(open_memstream(&text, &length));
    fprintf(out, "Hookline %s record %s%s", worst == VERDICT_FAILED ? "cannot" : "can",
            doctor->program ? doctor->program : "", doctor->program ? " " : "");
    char node[NODE_NAME_BYTES];
    launch_node_name(node);
    fprintf(out, is_launched ? "on %s" : "here", node);
    json_t *faults = worst == VERDICT_OK ? json_array() : findings_with(doctor, worst);
    const char *separator = worst == VERDICT_FAILED ? "; see " : ", with limits in ";
    JSON_EACH (fault, faults) {
        fprintf(out, "%s%s", separator, row_text(fault, "check"));
        separator = ", ";
    }
    fputs(worst == VERDICT_OK ? ", and nothing was found lacking." : ".", out);
    fclose(out);
    json_decref(faults);
    return text;
}

static void print_finding(struct page *page, const json_t *finding)
{
    static const char *const parts[][2] = {
        {"lost", "Lost"}, {"fix", "Fix"}, {"admin_fix", "With root"}};
    bool has_advice = row_text(finding, "fix");
    if (has_advice)
        page_gap(page);
    page_say(page, row_text_is(finding, "status", "failed") ? STYLE_WARNING : STYLE_PLAIN,
             "%-8s %-14s %s", row_text(finding, "status"), row_text(finding, "check"),
             row_text(finding, "text"));
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (row_text(finding, parts[i][0]))
            page_say(page, STYLE_PLAIN, "  %s: %s", parts[i][1], row_text(finding, parts[i][0]));
    if (has_advice)
        page_gap(page);
}

void doctor_print(const struct doctor *doctor, bool as_json)
{
    enum verdict worst = VERDICT_FAILED;
    while (worst < VERDICT_OK && !doctor_count(doctor, worst))
        worst++;
    bool is_launched = launch_detect().rank != NO_RANK;
    char *answer = make_answer(doctor, worst, is_launched);
    json_t *ordered = json_array();
    for (enum verdict verdict = VERDICT_FAILED; verdict < VERDICT_COUNT; verdict++) {
        json_t *found = findings_with(doctor, verdict);
        json_array_extend(ordered, found);
        json_decref(found);
    }
    if (as_json) {
        json_t *document = json_pack("{so ss sO}", "answer", json_from_text(answer), "status",
                                     verdict_names[worst], "checks", ordered);
        json_dumpf(document, stdout, JSON_INDENT(1) | JSON_ENSURE_ASCII);
        putchar('\n');
        json_decref(document);
    } else {
        struct page page = page_open(stdout);
        page_say(&page, STYLE_STRONG, "%s", answer);
        page_gap(&page);
        JSON_EACH (finding, ordered)
            print_finding(&page, finding);
        page_gap(&page);
        if (!is_launched)
            page_say(&page, STYLE_FAINT,
                     "Compute nodes may differ from this one: srun -n 1 hookline doctor");
    }
    json_decref(ordered);
    free(answer);
}
