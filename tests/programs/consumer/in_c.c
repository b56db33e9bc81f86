#include <hookline.h>

int main(void)
{
    hookline_begin("in_c");
    hookline_end("in_c");
    return 0;
}
