/* Telling the user where a run is. Both functions return a new string. */
#ifndef HOOKLINE_STORE_RUN_NOTICE_H
#define HOOKLINE_STORE_RUN_NOTICE_H

/* The folder's path as typed in a shell in `start_folder`. */
char *run_short_name(const char *folder, const char *start_folder);

/* The one line of a job whose summary no one is there to print. */
char *run_notice(const char *folder, const char *start_folder);

#endif
