#include "html/document.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"

__asm__(".pushsection .rodata\n"
        "page_template: .incbin \"" PAGE_TEMPLATE "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char page_template[] __attribute__((visibility("hidden")));

/* Base64 has no character that means anything in HTML, so no name can end the element. */
static void write_base64(FILE *out, const unsigned char *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < count; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < count ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= count ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static void write_packed(FILE *out, const json_t *data)
{
    char *text = alloc_checked(json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(12)));
    uLong text_bytes = strlen(text);
    uLongf packed_bytes = compressBound(text_bytes);
    unsigned char *packed = alloc_zeroed(packed_bytes, 1);
    if (compress(packed, &packed_bytes, (const Bytef *)text, text_bytes) != Z_OK)
        alloc_checked(NULL); /* with that much room, only memory can be lacking */
    write_base64(out, packed, packed_bytes);
    free(packed);
    free(text);
}

void html_write_document(FILE *out, const json_t *data)
{
    static const char mark[] = "@DATA@";
    const char *place = strstr(page_template, mark);
    fwrite(page_template, 1, (size_t)(place - page_template), out);
    write_packed(out, data);
    fputs(place + strlen(mark), out);
}

void html_write_comparison(FILE *out, const char *kind, const json_t *document)
{
    json_t *data = alloc_checked(json_pack("{ss sO}", "page", kind, kind, document));
    html_write_document(out, data);
    json_decref(data);
}
