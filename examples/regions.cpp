// Named regions in C++. Build and run it like regions.c, with c++ in place of cc.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <hookline.h>
#include <vector>

static std::vector<double> tabulate_sine(std::size_t count)
{
    HOOKLINE_SCOPE("tabulate"); // ends with the enclosing block, by return or by exception
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; i++)
        values[i] = std::sin(static_cast<double>(i));
    return values;
}

int main()
{
    HOOKLINE_SCOPE("main");
    std::vector<double> values = tabulate_sine(4000000);

    hookline_begin("sort");
    std::sort(values.begin(), values.end());
    hookline_end("sort");

    std::printf("upper quartile %.4f\n", values[values.size() * 3 / 4]);
}
