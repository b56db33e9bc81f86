#include <hookline.h>

int main()
{
    HOOKLINE_SCOPE("in_cxx");
}
