// Every other call leaves its scoped regions by an exception.
#include <hookline.h>

#include <stdexcept>

#include "spin.h"

namespace physics
{

template <typename Number> struct Solver {
    APART static void step(int number)
    {
        HOOKLINE_SCOPE("step");
        spin(0.002);
        if (number % 2 != 0)
            throw std::runtime_error("odd");
    }
};

} // namespace physics

int main()
{
    HOOKLINE_SCOPE("all");
    for (int number = 0; number < 100; number++) {
        try {
            HOOKLINE_SCOPE("attempt");
            physics::Solver<double>::step(number);
        } catch (const std::runtime_error &) {
            HOOKLINE_SCOPE("recover");
        }
    }
}
