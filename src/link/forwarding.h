/* Carries the recording to the nodes that Open MPI reaches by ssh. Not for signal handlers. */
#ifndef HOOKLINE_LINK_FORWARDING_H
#define HOOKLINE_LINK_FORWARDING_H

/* For the start of every recorded program. It acts only in Open MPI's launcher. */
void forwarding_arrange(void);

#endif
