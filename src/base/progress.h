/* Progress of long work, on standard error. Nothing shows at first. A terminal gets one
 * line that is redrawn and then erased; a log gets a line now and then. */
#ifndef HOOKLINE_BASE_PROGRESS_H
#define HOOKLINE_BASE_PROGRESS_H

#include <stddef.h>

void progress_show(const char *activity, size_t done, size_t total);
void progress_end(void);

#endif
