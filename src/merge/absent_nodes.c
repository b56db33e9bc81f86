#include "merge/absent_nodes.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "store/node_list.h"

/* Either side may add a domain, and a record's name has more after a dot too. */
static uint32_t host_number(struct text_numbering *hosts, const char *name)
{
    char *host = alloc_format("%.*s", (int)strcspn(name, "."), name);
    uint32_t number = text_number(hosts, host);
    free(host);
    return number;
}

void absent_nodes_write(struct database *database, const char *folder, const record_files *files)
{
    struct text_numbering listed = node_list_read(folder), hosts = {0};
    ARRAY_EACH (file, files)
        host_number(&hosts, file_base_name(file->path));
    size_t recorded_count = hosts.texts.count;
    ARRAY(const char *) absent = {0};
    ARRAY_EACH (name, &listed.texts)
        if (host_number(&hosts, *name) >= recorded_count)
            ARRAY_PUSH(&absent, *name);
    /* The launcher may know nodes by other names than they give themselves. Only the node from
     * which the job was started may have a record and not be listed. */
    size_t matched = listed.texts.count - absent.count;
    if (absent.count && matched && matched + 1 >= recorded_count) {
        database_execute(database, "CREATE TABLE absent_nodes(name TEXT)");
        ARRAY_EACH (name, &absent)
            DATABASE_INSERT(database, "absent_nodes", TEXT(*name));
    }
    free(absent.items);
    text_numbering_free(&hosts);
    text_numbering_free(&listed);
}
