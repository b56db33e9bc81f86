#include "runtime/endings/libraries.h"

#include <dlfcn.h>
#include <link.h>

#include "runtime/core/text.h"
#include "runtime/endings/endings.h"
#include "runtime/endings/last_words.h"
#include "runtime/endings/untrusted_call.h"

/* What glibc said before it aborted, kept for debuggers. */
struct abort_message {
    unsigned bytes;
    char text[];
};

/* The C++ ABI's std::type_info and std::exception, as far as they are needed. */
struct type_info {
    const struct type_functions *functions;
    const char *name;
};

struct type_functions {
    void *destructors[2], *is_pointer, *is_function;
    bool (*catches)(const struct type_info *self, const struct type_info *thrown, void **object,
                    unsigned depth);
};

struct exception {
    const struct exception_functions {
        void *destructors[2];
        const char *(*what)(const struct exception *self);
    } * functions;
};

/* Padded, so that it is returned in memory as a std::exception_ptr is. */
struct exception_pointer {
    void *object, *unused[3];
};

/* A stack that ends the process from beneath one of these has an exception to blame. The runtime
 * does not always go through std::terminate: not for noexcept, for one. */
static const char *const terminator_names[] = {"_ZSt9terminatev", "__gxx_personality_v0",
                                               "_ZN9__gnu_cxx27__verbose_terminate_handlerEv"};

enum { TERMINATOR_COUNT = sizeof terminator_names / sizeof *terminator_names };

static struct abort_message **abort_message;
static struct function_extent terminators[TERMINATOR_COUNT];
static const struct type_info *(*current_type)(void);
static struct exception_pointer (*current_exception)(void);
static const struct type_info *standard_exception;

struct function_extent libraries_find_function(const char *name)
{
    void *start = dlsym(RTLD_DEFAULT, name), *symbol = NULL;
    Dl_info unused;
    if (!start || !dladdr1(start, &unused, &symbol, RTLD_DL_SYMENT) || !symbol) {
        dlerror(); /* the failed lookup is not the program's */
        return (struct function_extent){0};
    }
    return (struct function_extent){(uintptr_t)start, ((const ElfW(Sym) *)symbol)->st_size};
}

void libraries_find(void)
{
    abort_message = dlsym(RTLD_DEFAULT, "__abort_msg");
    terminators[0] = libraries_find_function(terminator_names[0]);
    if (!terminators[0].bytes)
        return;
    for (size_t i = 1; i < TERMINATOR_COUNT; i++)
        terminators[i] = libraries_find_function(terminator_names[i]);
    current_type = dlsym(RTLD_DEFAULT, "__cxa_current_exception_type");
    /* Only GCC's runtime has this function, and the layout of type_functions. */
    if (dlsym(RTLD_DEFAULT, "_ZNKSt9type_info10__do_catchEPKS_PPvj")) {
        current_exception = dlsym(RTLD_DEFAULT, "_ZSt17current_exceptionv");
        standard_exception = dlsym(RTLD_DEFAULT, "_ZTISt9exception");
    }
    dlerror();
}

static void describe_exception(void *described)
{
    struct ending_item *ending = described;
    const struct type_info *type = current_type ? current_type() : NULL;
    if (!type)
        return;
    ending->flags |= ENDING_EXCEPTION;
    text_add(&(struct text){ending->type, sizeof ending->type, 0},
             type->name + (*type->name == '*'));
    void *object = current_exception && standard_exception ? current_exception().object : NULL;
    if (!object || !standard_exception->functions->catches(standard_exception, type, &object, 1))
        return;
    const struct exception *exception = object;
    const char *what = exception->functions->what(exception);
    text_add(&(struct text){ending->message, sizeof ending->message, 0}, what ? what : "");
}

void libraries_describe(struct ending_item *ending)
{
    struct text message = {ending->message, sizeof ending->message, 0};
    bool aborted = ending->signal == SIGABRT && ending->flags & ENDING_OWN_SIGNAL;
    if (aborted && requests_abort_message()) {
        ending->flags |= ENDING_ABORT_CALLED;
        text_add(&message, requests_abort_message());
    } else if (aborted && abort_message && *abort_message) {
        text_add(&message, (*abort_message)->text);
    } else if ((aborted || ending->kind != ENDING_SIGNAL) &&
               last_words_pass_through(&ending->stack, terminators, TERMINATOR_COUNT)) {
        untrusted_call(describe_exception, ending);
    }
}
