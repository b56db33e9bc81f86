#include "instrument/syntax.h"

#include <ctype.h>
#include <string.h>

#include "base/array.h"

static const char types[] =
    "integer real doubleprecision doublecomplex complex logical character byte type class";

const char *syntax_after(const char *text, const char *word)
{
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 ? text + length : NULL;
}

const char *syntax_after_any(const char *text, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = (size_t)(strchrnul(words, ' ') - words);
        if (*text == *words && strncmp(text, words, length) == 0)
            return text + length;
    }
    return NULL;
}

static bool is_name_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9') ||
           character == '_' || character == '$';
}

size_t syntax_name_length(const char *text)
{
    size_t length = 0;
    if (*text >= 'a' && *text <= 'z')
        while (is_name_character(text[length]))
            length++;
    return length;
}

const char *syntax_find(const char *text, const char *characters)
{
    for (long depth = 0; *text; text++) {
        if (!depth && strchr(characters, *text))
            break;
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        if (depth < 0)
            break;
    }
    return text;
}

static const char *after_group(const char *open)
{
    const char *close = syntax_find(open + 1, "");
    return close + (*close != '\0');
}

static bool is_assignment(const char *text)
{
    const char *at = text + syntax_name_length(text);
    while (at > text && *at && strchr("([%.", *at))
        at = *at == '(' || *at == '[' ? after_group(at) : at + 1 + syntax_name_length(at + 1);
    /* DO 10 I = 1, 5 has a comma. */
    return at > text && *at == '=' && !*syntax_find(at, ",");
}

const char *syntax_action(const char *text)
{
    if (!syntax_after(text, "if(") || is_assignment(text))
        return text;
    const char *action = after_group(text + 2);
    return strcmp(action, "then") == 0 ? text : action;
}

static enum statement_kind directive_kind(const char *text)
{
    const char *rest = syntax_after_any(text, "!$omp !$acc !$cuf");
    if (!rest)
        return syntax_after_any(text + 5, "attributes ignore_tkr objcomment alias") ? KIND_ANYWHERE
                                                                                    : KIND_HINT;
    if (syntax_after_any(rest, "threadprivate groupprivate declare requires assumes routine"))
        return KIND_ANYWHERE;
    return syntax_after_any(rest, "allocate nothing") ? KIND_HINT : KIND_ACTION;
}

/* The first row that fits counts. */
static const struct {
    const char *words;
    enum statement_kind kind;
} keywords[] = {
    {"endsubroutine endfunction endprocedure endprogram endmodule endsubmodule", KIND_END},
    {"endtype", KIND_END_TYPE},
    {"endinterface", KIND_END_INTERFACE},
    {"endblock", KIND_END_BLOCK},
    {"endif endselect", KIND_END_CHOICE},
    {"interface abstractinterface", KIND_INTERFACE},
    {"elsewhere", KIND_ACTION},
    {"else case typeis( classis( classdefault rank( rankdefault", KIND_CASE},
    {"if( select", KIND_CHOICE},
    {"include'", KIND_INCLUDE},
    {"format( data namelist/", KIND_ANYWHERE},
    {"entry", KIND_ENTRY},
    {"return", KIND_RETURN},
    {"goto cycle exit", KIND_JUMP},
    {"stop errorstop", KIND_STOP},
    {types, KIND_DECLARATION},
    {"use import implicit parameter dimension common equivalence external intrinsic save intent( "
     "optional pointer target allocatable volatile value asynchronous contiguous codimension "
     "protected public private bind( procedure enum endenum sequence automatic static structure "
     "endstructure union endunion map endmap record/ attributes( generic",
     KIND_DECLARATION},
    {"do", KIND_DO},
    {"call continue print read write( open( close( inquire( rewind backspace flush wait( "
     "allocate( deallocate( nullify( where( forall( associate( enddo endwhere endforall "
     "endassociate endfile endcritical endteam critical sync lock( unlock( event formteam( "
     "changeteam( failimage pause assign accept encode( decode(",
     KIND_ACTION},
};

static enum statement_kind keyword_kind(const char *text)
{
    if (strcmp(text, "end") == 0)
        return KIND_END;
    if (strcmp(text, "contains") == 0)
        return KIND_CONTAINS;
    if (strcmp(text, "block") == 0)
        return KIND_BLOCK;
    const char *rest = syntax_after(text, "type");
    if (rest && !syntax_after(rest, "is(") &&
        (*rest == ',' || *rest == ':' || syntax_name_length(rest)))
        return KIND_TYPE;
    if (syntax_after(syntax_find(text, ":"), "::"))
        return KIND_DECLARATION;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (syntax_after_any(text, keywords[i].words))
            return keywords[i].kind;
    return KIND_UNKNOWN;
}

enum statement_kind syntax_kind(const char *text)
{
    if (*text == '#')
        return syntax_after(text, "#include") ? KIND_INCLUDE : KIND_PREPROCESSOR;
    if (*text == '!')
        return directive_kind(text);
    const char *action = syntax_action(text);
    if (action != text && isdigit((unsigned char)*action))
        return KIND_JUMP;
    if (is_assignment(action))
        return action == text ? KIND_ASSIGNMENT : KIND_ACTION;
    const char *colon = action + syntax_name_length(action);
    bool names_construct = *colon == ':' && colon[1] != ':' && !syntax_after(action, "use");
    enum statement_kind kind = keyword_kind(names_construct ? colon + 1 : action);
    if (*colon == ':' && kind == KIND_DECLARATION && keyword_kind(colon + 1) >= KIND_ACTION)
        return keyword_kind(colon + 1); /* a construct whose name begins with "use" */
    return action != text && kind < KIND_ACTION ? KIND_UNKNOWN : kind;
}

static const char *after_type(const char *text)
{
    const char *at = syntax_after_any(text, types);
    if (at && *at == '*')
        at += 1 + strspn(at + 1, "0123456789");
    return at && *at == '(' ? after_group(at) : at;
}

bool syntax_header(const char *text, struct header *header)
{
    bool is_impure = false, has_type = false;
    *header = (struct header){0};
    if (is_assignment(text))
        return false;
    for (const char *next; !syntax_after_any(text, "subroutine function"); text = next) {
        if ((next = syntax_after_any(text, "pure elemental simple"))) {
            header->is_pure = true;
        } else if ((next = syntax_after(text, "impure"))) {
            is_impure = true;
        } else if ((next = syntax_after_any(text, "attributes( launch_bounds("))) {
            header->is_device |= !syntax_after(next, "host)");
            next = after_group(next - 1);
        } else if (!has_type && (next = after_type(text))) {
            has_type = true;
        } else if (!(next = syntax_after_any(text, "recursive non_recursive module"))) {
            return false;
        }
    }
    header->is_pure &= !is_impure;
    header->name = syntax_after_any(text, "subroutine function");
    header->name_length = syntax_name_length(header->name);
    const char *rest = header->name + header->name_length;
    if (*text == 's')
        return header->name_length && !has_type;
    return header->name_length &&
           (*rest == '*' || (*rest == '(' && !isdigit((unsigned char)rest[1])));
}

bool syntax_may_define_function(const char *text)
{
    const char *at = text + syntax_name_length(text);
    if (*at != '(')
        return false;
    do
        at += 1 + syntax_name_length(at + 1);
    while (*at == ',');
    return syntax_after(at, ")=") && at[2] != '>';
}

enum declared syntax_declares(const char *declaration, const char *name, size_t length)
{
    const char *colons = syntax_find(declaration, ":"), *at = after_type(declaration);
    bool are_arrays = false;
    if (syntax_after(colons, "::")) {
        are_arrays = memmem(declaration, (size_t)(colons - declaration), ",dimension(", 11);
        at = colons + 2;
    } else if (!at) {
        at = syntax_after_any(declaration, "dimension common allocatable pointer target");
    }
    while (at && *at) {
        if (syntax_name_length(at) == length && strncmp(at, name, length) == 0)
            return are_arrays || at[length] == '(' ? DECLARED_ARRAY : DECLARED_SCALAR;
        at = syntax_find(at, ",/");
        at += *at != '\0';
    }
    return NOT_DECLARED;
}
