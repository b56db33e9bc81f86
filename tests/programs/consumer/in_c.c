#include <hookline.h>

#if defined HOOKLINE_PRELOAD_LIBRARY || __has_include("format/arena.h")
#error "the settings of Hookline's own source reach its users"
#endif

int main(void)
{
    hookline_begin("in_c");
    hookline_end("in_c");
    return 0;
}
