/* The process that a keeper starts to make a table that a running program asked for. */
#ifndef HOOKLINE_CLI_PRINTER_H
#define HOOKLINE_CLI_PRINTER_H

/* See enum printer_argument. Standard output and error are pipes that rank 0 reads. */
int printer_main(int argument_count, char **arguments);

#endif
