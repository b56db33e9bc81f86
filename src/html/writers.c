#include "html/writers.h"

static const struct {
    const char *key;
    json_t *(*write)(const struct html_request *request);
} writers[] = {
    {"program", html_program},
    {"costs", html_costs},
    {"listing", html_listing},
    {"timeline", html_timeline},
    {"matrix", html_matrix},
    /* These come last, since damage is found only while the costs are read. */
    {"report", html_report},
    {"overview", html_overview},
};

json_t *html_data(const struct html_request *request)
{
    json_t *data = json_object();
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        json_object_set_new(data, writers[i].key, writers[i].write(request));
    return data;
}
