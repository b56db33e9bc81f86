// Exceptions that nothing catches. The first argument names the kind, and a second asks for a
// handler of SIGABRT.
#include <csignal>
#include <stdexcept>
#include <string>
#include <thread>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static const char *volatile *volatile nowhere;

namespace model
{
struct Plain {
    int code;
};

struct Located {
    virtual ~Located() = default;
    long cell = 7;
};

struct Diverged : Located, std::runtime_error {
    Diverged() : std::runtime_error("in cell 7") // NOLINT(bugprone-throw-keyword-missing)
    {
    }
};

// The C++ runtime asks first, and gets an answer.
struct Treacherous : std::exception {
    explicit Treacherous(bool hanging) : hangs(hanging)
    {
    }
    const char *what() const noexcept override
    {
        static int calls;
        if (calls++ == 0)
            return "once";
        while (hangs)
            pause();
        return *nowhere;
    }
    bool hangs;
};
} // namespace model

NOINLINE static void culprit(const std::string &kind)
{
    if (kind == "int")
        throw 42; // HERE
    if (kind == "plain")
        throw model::Plain{3}; // HERE
    if (kind == "hangs" || kind == "faults")
        throw model::Treacherous(kind == "hangs"); // HERE
    throw model::Diverged();                       // HERE
}

NOINLINE static void promises(const std::string &kind) noexcept // NOLINT(bugprone-exception-escape)
{
    culprit(kind);
}

int main(int count, char **words) // NOLINT(bugprone-exception-escape)
{
    std::string kind = count > 1 ? words[1] : "";
    if (count > 2)
        std::signal(SIGABRT, [](int) { _exit(9); });
    if (kind == "thread")
        std::thread(culprit, kind).join();
    if (kind == "noexcept")
        promises(kind);
    if (kind == "own_terminate")
        std::set_terminate([] { _exit(8); }); // HERE
    culprit(kind);
}
