/* Hookline's calls for C and C++. Link with -lhookline.
 *
 * Regions do nothing until `hookline run` or HOOKLINE=1 turns recording on. Any thread may call
 * these functions, and they never fail or change errno. */
#ifndef HOOKLINE_H
#define HOOKLINE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a region on this thread. Its name is copied, without blanks at either end. */
void hookline_begin(const char *name);

/* Closes the innermost open region of that name, and any that were left open inside it. */
void hookline_end(const char *name);

/* Leave what the whole process does between them out of its report. They do not nest: pausing twice
 * needs one resume. Regions may be open across them. */
void hookline_pause(void);
void hookline_resume(void);

/* Collective: one thread of every rank calls it, and rank 0 prints each region's statistics over
 * the ranks on standard output. Only rank 0 waits, for at most HOOKLINE_SUMMARY_WAIT. */
void hookline_print_timers(void);

/* Prints this thread's stack and open regions on standard error, and returns. */
void hookline_traceback(void);

/* Prints the message and a traceback, and aborts the process. */
#ifdef __GNUC__
__attribute__((noreturn))
#endif
void hookline_abort(const char *message);

#define HOOKLINE_PASTE_(a, b) a##b
#define HOOKLINE_VARIABLE_(line) HOOKLINE_PASTE_(hookline_scope_, line)

#ifdef __cplusplus
}

namespace hookline
{

/* A region that ends with the object. The name must last as long. */
class scope
{
  public:
    explicit scope(const char *name) : name_(name)
    {
        hookline_begin(name);
    }
    ~scope()
    {
        hookline_end(name_);
    }

  private:
    scope(const scope &);
    scope &operator=(const scope &);
    const char *name_;
};

} // namespace hookline

/* HOOKLINE_SCOPE("name"); opens a region that ends when control leaves the enclosing block. */
#define HOOKLINE_SCOPE(name) const hookline::scope HOOKLINE_VARIABLE_(__LINE__)(name)

#elif defined(__GNUC__)

static __inline__ __attribute__((unused)) const char *hookline_scope_begin_(const char *name)
{
    hookline_begin(name);
    return name;
}

static __inline__ __attribute__((unused)) void hookline_scope_end_(const char *const *name)
{
    hookline_end(*name);
}

#define HOOKLINE_SCOPE(name)                                                                       \
    const char *const HOOKLINE_VARIABLE_(__LINE__)                                                 \
        __attribute__((cleanup(hookline_scope_end_), unused)) = hookline_scope_begin_(name)

#endif

#endif
