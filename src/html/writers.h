/* The page's data: one JSON object, to which each writer adds a key. Scripts see it as `data`. */
#ifndef HOOKLINE_HTML_WRITERS_H
#define HOOKLINE_HTML_WRITERS_H

#include "views/view.h"

struct html_request {
    const struct report *report;
    bool without_code; /* neither source text nor machine code may be in the page */
};

/* Each returns a new value, and keeps its size bounded whatever the run's. */
json_t *html_program(const struct html_request *request);
json_t *html_costs(const struct html_request *request);
json_t *html_listing(const struct html_request *request);
json_t *html_timeline(const struct html_request *request);
json_t *html_matrix(const struct html_request *request);
json_t *html_report(const struct html_request *request);
json_t *html_overview(const struct html_request *request);

json_t *html_data(const struct html_request *request);

#endif
