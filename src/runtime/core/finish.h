/* The end of a recording: the process says how it ends and sees its data saved. */
#ifndef HOOKLINE_RUNTIME_FINISH_H
#define HOOKLINE_RUNTIME_FINISH_H

void finish_install(void);

/* Writes this process's record without the keeper. It is safe in a signal handler. */
void own_record_write(void);

#endif
