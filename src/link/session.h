/* A session is one use of Hookline: all that one `hookline run`, one launch of it, or one linked
 * program starts. It has one keeper on each node. Not for signal handlers. */
#ifndef HOOKLINE_LINK_SESSION_H
#define HOOKLINE_LINK_SESSION_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "link/launch.h"
#include "link/protocol.h"

/* `hookline run` passes its session on as ID:FOLDER, with no folder if none is chosen yet. */
#define SESSION_VARIABLE "HOOKLINE_SESSION"

/* With it goes the salt of the keeper's name, if there is one. */
#define SALT_VARIABLE "HOOKLINE_SESSION_SALT"

enum { KEEPER_VARIABLE_LIMIT = 32 };

/* All that is needed to reach the keeper or start it, prepared so that a handler can use it. */
struct session {
    uint64_t id;
    uint64_t salt; /* 0 unless the keeper's usual name was taken */
    bool inherited, without_files;
    char node[NODE_NAME_BYTES];
    struct sockaddr_un address;
    socklen_t address_bytes;
    char executable[PATH_MAX];
    char id_text[24], earliest_text[24];
    char start_folder[PATH_MAX], output[PATH_MAX], program[64];
    char *environment[KEEPER_VARIABLE_LIMIT + 1];
    char environment_text[32768];
};

struct session_request {
    const char *executable; /* the hookline command */
    const char *program;
    const char *output; /* or NULL */
    const struct launch *launch;
    bool without_files;
    bool inherit; /* whether to join the session in SESSION_VARIABLE, if there is one */
};

void session_prepare(struct session *session, const struct session_request *request);

/* Gives the keeper a name that nobody can foresee. This one is safe in a signal handler. */
void session_rename_keeper(struct session *session);

/* Enough to connect to the keeper that a session has on this node. */
void session_reach(struct session *session, uint64_t id);

/* For a keeper: the name on which it listens. */
bool session_reach_own(struct session *session);

#endif
