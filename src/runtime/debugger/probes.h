/* USDT probes of the provider `hookline`. Each is one no-op until a tracer attaches. */
#ifndef HOOKLINE_RUNTIME_PROBES_H
#define HOOKLINE_RUNTIME_PROBES_H

#ifdef HOOKLINE_PROBES
#include <sys/sdt.h>
#define PROBE1(name, a) STAP_PROBE1(hookline, name, a)
#define PROBE2(name, a, b) STAP_PROBE2(hookline, name, a, b)
#else
#define PROBE1(name, a) ((void)(a))
#define PROBE2(name, a, b) ((void)(a), (void)(b))
#endif

#endif
