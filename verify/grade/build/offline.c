#include "grade/build/offline.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifdef __aarch64__
#define NATIVE AUDIT_ARCH_AARCH64
#else
#define NATIVE AUDIT_ARCH_X86_64
#endif
#define FIRST_X32_CALL 0x40000000

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define DENY BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES)
#define DENY_IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), DENY

/* Another ABI numbers the calls otherwise, and io_uring can open sockets by itself. */
bool offline_start(GError **err)
{
    struct sock_filter rules[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE, 1, 0),
        DENY,
        LOAD(nr),
        DENY_IF(BPF_JGE, FIRST_X32_CALL),
        DENY_IF(BPF_JEQ, SYS_socket),
        DENY_IF(BPF_JEQ, SYS_io_uring_setup),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {.len = G_N_ELEMENTS(rules), .filter = rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        return FAIL_ERRNO(err, "students' code cannot be kept off the network");
    return true;
}
