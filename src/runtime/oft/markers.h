/* The Open FUSION Toolkit's stack markers, as regions that are named after their call site. */
#ifndef HOOKLINE_RUNTIME_OFT_MARKERS_H
#define HOOKLINE_RUNTIME_OFT_MARKERS_H

/* At a clean exit, before the ending is recorded. Not for signal handlers. */
void oft_at_completion(void);

#endif
