/* refusing CALL... -- COMMAND...: runs the command with those system calls refused. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **words)
{
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (words++; count > 1 && strcmp(*words, "--") != 0; words++) {
        int call = !strcmp(*words, "perf")     ? SYS_perf_event_open
                   : !strcmp(*words, "ptrace") ? SYS_ptrace
                                               : SYS_process_vm_readv;
        struct sock_filter rules[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) != 0)
            return 125;
    }
    execv(words[1], words + 1);
    return 127;
}
