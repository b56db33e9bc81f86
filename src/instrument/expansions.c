#include "instrument/expansions.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "instrument/files.h"
#include "instrument/syntax.h"

enum { DEPTH_LIMIT = 8, VISIT_LIMIT = 1000 };

/* The caller frees it. NULL if the statement includes nothing by name. */
static char *included_name(const struct statement *statement)
{
    const char *at = syntax_after_any(statement->text, "include' #include\" #include< #include'");
    if (!at)
        return NULL;
    char *name = alloc_format("%.*s", (int)strcspn(at, "'\">"), at);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter & ~QUOTED);
    return name;
}

bool expansion_is_used_by(const struct expansion *expansion, const struct statement *statement)
{
    char *name = included_name(statement);
    const char *action = syntax_action(statement->text);
    const char *rest = syntax_after(action, expansion->name);
    bool is_used = expansion->is_file ? name && strcasecmp(name, expansion->name) == 0
                                      : rest && rest == action + syntax_name_length(action);
    free(name);
    return is_used;
}

static void add_macro(expansion_list *list, const char *line)
{
    const char *at = strcasestr(line, "define");
    if (!at)
        return;
    at += strlen("define");
    at += strspn(at, " \t");
    int length = (int)strcspn(at, "( \t\r\n\\");
    struct expansion macro = {.name = alloc_format("%.*s", length, at)};
    for (char *letter = macro.name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    at += length;
    if (*at == '(')
        at += strcspn(at, ")\n");
    byte_array body = {0};
    source_append_text(&body, "");
    for (at += *at == ')'; *at && *at != '\n'; at++) {
        const char *next_line = syntax_after_any(at, "\\\n \\\r\n");
        if (next_line)
            at = next_line - 1;
        else
            source_append(&body, at, 1);
    }
    scan_source(&macro.scan, &(struct source){.bytes = body.items, .size = body.count});
    ARRAY_PUSH(list, macro);
    free(body.items);
}

static void add_file(expansion_list *list, const struct source *source,
                     const struct statement *statement)
{
    ARRAY_EACH (known, list)
        if (expansion_is_used_by(known, statement))
            return;
    /* The statement's text may have lost the name's case. */
    const char *name = source->bytes + statement->start;
    name += strcspn(name, "'\"<");
    name += *name != '\0';
    int folder = *name == '/' ? 0 : (int)(file_base_name(source->path) - source->path);
    char *path = alloc_format("%.*s%.*s", folder, source->path, (int)strcspn(name, "'\">\n"), name);
    struct stat status;
    byte_array bytes = {0};
    struct expansion file = {.name = included_name(statement), .is_file = true};
    if (file.name && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        files_read(path, &bytes)) {
        struct source included = *source;
        included.bytes = bytes.items;
        included.size = bytes.count;
        scan_source(&file.scan, &included);
        ARRAY_PUSH(list, file);
        expansions_gather(list, &included, &file.scan);
    } else {
        free(file.name);
    }
    free(bytes.items);
    free(path);
}

void expansions_gather(expansion_list *list, const struct source *source, const struct scan *scan)
{
    ARRAY_EACH (statement, &scan->statements) {
        if (syntax_after(statement->text, "#define"))
            add_macro(list, source->bytes + statement->start);
        else if (syntax_after_any(statement->text, "include' #include"))
            add_file(list, source, statement);
    }
}

void expansions_free(expansion_list *list)
{
    ARRAY_EACH (expansion, list) {
        free(expansion->name);
        scan_free(&expansion->scan);
    }
    free(list->items);
}

struct reader {
    const expansion_list *list;
    size_t depth, visits;
};

static unsigned expand(struct reader *reader, const struct statement *statement);

static unsigned plain_holdings(const char *text, enum statement_kind kind)
{
    if (kind == KIND_RETURN || kind == KIND_ENTRY || kind == KIND_END || kind == KIND_CONTAINS)
        return HOLDS_EXIT;
    if (kind == KIND_ASSIGNMENT && syntax_may_define_function(text))
        return HOLDS_FUNCTION;
    if (kind >= KIND_ACTION)
        return HOLDS_ACTION;
    if (kind < KIND_DECLARATION)
        return 0;
    return HOLDS_DECLARATION | (syntax_after_any(text, "use import implicit") ? HOLDS_PRELUDE : 0);
}

static unsigned read_holdings(struct reader *reader, const struct scan *scan)
{
    unsigned holdings = scan->problem ? HOLDS_UNKNOWN : 0;
    size_t nesting = 0;
    ARRAY_EACH (statement, &scan->statements) {
        enum statement_kind kind = syntax_kind(statement->text);
        if (!nesting && kind == KIND_DECLARATION && !scan->problem && !(holdings & HOLDS_ACTION))
            holdings &= ~(unsigned)HOLDS_UNKNOWN; /* what precedes a declaration is one too */
        if (!nesting)
            holdings |= kind == KIND_UNKNOWN || kind == KIND_INCLUDE
                            ? expand(reader, statement)
                            : plain_holdings(statement->text, kind);
        nesting += kind == KIND_TYPE || kind == KIND_INTERFACE;
        nesting -= nesting && (kind == KIND_END_TYPE || kind == KIND_END_INTERFACE);
    }
    return holdings;
}

/* Headers, such as mpif.h and generated interfaces, are seldom beside the source. */
static bool includes_header(const struct statement *statement)
{
    char *name = included_name(statement);
    const char *suffix = name ? strrchr(name, '.') : NULL;
    bool is_header = suffix && strcmp(suffix, ".h") == 0;
    free(name);
    return is_header;
}

static unsigned expand(struct reader *reader, const struct statement *statement)
{
    if (reader->depth == DEPTH_LIMIT || ++reader->visits > VISIT_LIMIT)
        return HOLDS_UNKNOWN;
    unsigned holdings = 0;
    bool is_found = false;
    reader->depth++;
    ARRAY_EACH (expansion, reader->list) {
        if (expansion_is_used_by(expansion, statement)) {
            is_found = true;
            holdings |= read_holdings(reader, &expansion->scan);
        }
    }
    reader->depth--;
    if (!is_found)
        return includes_header(statement) ? HOLDS_UNREAD_HEADER : HOLDS_UNKNOWN;
    return holdings | (syntax_action(statement->text) != statement->text ? HOLDS_ACTION : 0);
}

unsigned expansions_holdings(const expansion_list *list, const struct statement *statement)
{
    return expand(&(struct reader){.list = list}, statement);
}
