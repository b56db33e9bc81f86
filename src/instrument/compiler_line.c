#include "instrument/compiler_line.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "instrument/syntax.h"

enum { UNLIMITED_COLUMNS = 1 << 20 };

static bool is_any(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static void apply_form(struct source *source, char *const *words)
{
    for (; *words; words++) {
        const char *columns = syntax_after(*words, "-ffixed-line-length-");
        if (is_any(*words, "-ffixed-form -fixed -Mfixed -ffree-form -free -Mfree"))
            source->is_fixed = strstr(*words, "fixed");
        else if (is_any(*words, "-cpp -fpp -nocpp -fpreprocessed"))
            source->is_preprocessed = is_any(*words, "-cpp -fpp");
        else if (is_any(*words, "-extend-source -Mextend"))
            source->fixed_columns = FREE_COLUMNS;
        else if (columns)
            source->fixed_columns = strtoul(columns, NULL, 10);
    }
    if (source->fixed_columns < STANDARD_FIXED_COLUMNS)
        source->fixed_columns = UNLIMITED_COLUMNS; /* 0 or "none" */
}

static void add_input(struct compiler_line *line, char *const *words, size_t index,
                      const char *language)
{
    struct source source;
    bool is_fortran = source_name(&source, words[index]);
    if (strcmp(language, "none") != 0) {
        is_fortran = *language == 'f';
        source.is_fixed |= syntax_after(language, "f77") != NULL;
        source.is_preprocessed = strstr(language, "cpp");
    }
    apply_form(&source, words);
    if (is_fortran)
        ARRAY_PUSH(&line->inputs, (struct compiler_input){index, source});
}

void compiler_line_read(struct compiler_line *line, char *const *words)
{
    static const char with_value[] =
        "-o -x -MF -MT -MQ -I -J -L -D -U -l -include -isystem -iquote "
        "-idirafter -Xlinker -module -fintrinsic-modules-path";
    *line = (struct compiler_line){.generates_code = true, .links = true};
    const char *language = "none";
    bool has_input = false;
    for (size_t i = 1; words[i]; i++) {
        const char *word = words[i], *value = NULL;
        if (is_any(word, with_value) && words[i + 1])
            value = words[++i];
        if (*word != '-') {
            has_input = true;
            add_input(line, words, i, language);
        } else if (syntax_after(word, "-o")) {
            line->output = value ? value : word + 2;
        } else if (syntax_after(word, "-MF")) {
            line->dependency_file = value ? value : word + 3;
        } else if (syntax_after_any(word, "-xf -xc -xnone") || strcmp(word, "-x") == 0) {
            language = value ? value : word + 2;
        }
        line->writes_dependencies |= is_any(word, "-MD -MMD");
        line->generates_code &= !is_any(word, "-E -M -MM");
        line->links &= !is_any(word, "-c -S -fsyntax-only -r");
    }
    line->generates_code &= has_input;
}

char *compiler_line_dependency_file(const struct compiler_line *line, const char *source_path)
{
    if (line->dependency_file)
        return alloc_text(line->dependency_file);
    const char *path = line->output ? line->output : file_base_name(source_path);
    const char *dot = strrchr(file_base_name(path), '.');
    return alloc_format("%s%.*s.d", line->links && !line->output ? "a-" : "",
                        (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}
