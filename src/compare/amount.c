#include "compare/amount.h"

#include <math.h>

static struct figure grouped(double count)
{
    struct figure digits, figure = {0};
    int length = snprintf(digits.text, sizeof digits.text, "%.0f", fmin(count, 1e20));
    char *end = figure.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits.text[i];
    }
    return figure;
}

struct figure amount(double value, enum unit unit)
{
    struct figure figure;
    value = fabs(value);
    if (unit == UNIT_BYTES)
        return figure_bytes((uint64_t)fmin(value + 0.5, 1e19));
    if (unit == UNIT_COUNT)
        return grouped(value);
    if (value == 0 || value >= 0.9995)
        return figure_time(value * 1e9);
    snprintf(figure.text, sizeof figure.text, value < 1e-6 ? "%.6f ms" : "%.3g ms", value * 1e3);
    return figure;
}

struct figure amount_signed(double value, enum unit unit)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%s%.30s",
             value > 0   ? "+"
             : value < 0 ? "-"
                         : "",
             amount(value, unit).text);
    return figure;
}

struct figure amount_percent(double percent)
{
    struct figure figure;
    percent = fabs(percent);
    snprintf(figure.text, sizeof figure.text,
             percent >= 9.95  ? "%.0f%%"
             : percent >= 0.1 ? "%.1f%%"
                              : "%.1g%%",
             percent);
    return figure;
}
