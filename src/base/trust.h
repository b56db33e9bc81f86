/* In a folder like /tmp, anyone can take a name first, but nobody can replace another's file. So a
 * file there counts only if it is the user's own, root's or that of the folder's owner. */
#ifndef HOOKLINE_BASE_TRUST_H
#define HOOKLINE_BASE_TRUST_H

#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

static inline bool trust_owner(uid_t owner, uid_t folder_owner, mode_t folder_mode)
{
    bool is_public = folder_mode & S_ISVTX && folder_mode & S_IWOTH;
    return !is_public || owner == geteuid() || owner == 0 || owner == folder_owner;
}

#endif
