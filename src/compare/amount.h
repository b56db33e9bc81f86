/* The figures of a comparison, as sentences and tables have them. */
#ifndef HOOKLINE_COMPARE_AMOUNT_H
#define HOOKLINE_COMPARE_AMOUNT_H

#include "compare/quantities.h"
#include "views/page.h"

/* Without its sign. */
struct figure amount(double value, enum unit unit);
struct figure amount_signed(double value, enum unit unit);

/* Without its sign, and never rounded to zero. */
struct figure amount_percent(double percent);

#endif
