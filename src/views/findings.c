#include "views/findings.h"

#include <string.h>

#include "base/alloc.h"
#include "views/digest.h"
#include "views/faults.h"
#include "views/io.h"
#include "views/resident.h"

void findings_add(json_t *findings, const char *kind, double cost_s, char *text)
{
    size_t place = 0;
    while (place < json_array_size(findings) &&
           row_number(json_array_get(findings, place), "cost_s") >= cost_s)
        place++;
    json_array_insert_new(
        findings, place,
        json_pack("{ss so sf}", "kind", kind, "text", json_from_text(text), "cost_s", cost_s));
    free(text);
}

json_t *findings_gather(const struct report *filtered)
{
    struct report report = *filtered;
    report.functions = NULL;
    json_t *findings = digest_part(&report, DIGEST_FINDINGS);
    if (findings)
        return findings;
    findings = json_array();
    if (!profile_holds(report.profile, HOLDS_RECORDING))
        return findings;
    findings_add_growth(findings, &report);
    findings_add_shared_cores(findings, &report);
    findings_add_faults(findings, &report);
    findings_add_waits(findings, &report);
    findings_add_io(findings, &report);
    return findings;
}

void findings_print(struct page *page, const struct report *report, size_t line_limit)
{
    size_t first_line = page->line_count, count = json_array_size(report->findings);
    for (size_t i = 0; i < count; i++) {
        if (page->line_count - first_line >= line_limit) {
            page_say(page, STYLE_FAINT, "... and %zu more; --view waits lists all findings.",
                     count - i);
            return;
        }
        page_gap(page);
        char *text = alloc_text(row_text(json_array_get(report->findings, i), "text"));
        char *command = strstr(text, "\nexport "); /* on a line of its own, to be pasted */
        if (command)
            *command++ = '\0';
        page_say(page, STYLE_STRONG, "%s", text);
        if (command)
            page_say(page, STYLE_ACCENT, "  %s", command);
        free(text);
    }
}
