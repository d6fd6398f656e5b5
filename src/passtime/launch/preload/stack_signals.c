/* Keeps the sampler's use of signals from the program.
 *
 * Samples come by SIGURG, which few programs use and which is ignored by default, so a stray one kills nobody. The
 * program is told that it has no handler, and gets the signal back if it asks for it.
 *
 * Unwinding tables can be wrong, and a Python frame can be half made. So while any thread reads a stack, faults go
 * to us. A fault of the program's own happens again once its handler is back.
 */
#include "stacks.h"

#include <sched.h>
#include <setjmp.h>

static const int faults[] = {SIGSEGV, SIGBUS};
#define FAULT_KINDS 2

static bool lock;
bool has_sampling_signal;
static int readers;                           /* this and the next are under the lock */
static struct sigaction programs_actions[NSIG]; /* for the signals that are ours at the moment */

static __thread sigjmp_buf *escape __attribute__((tls_model("initial-exec")));

NEXT(sigaction)
NEXT(signal)
NEXT(__sysv_signal)

void lock_sampler(void) {
    while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE)) sched_yield();
}

void unlock_sampler(void) { __atomic_clear(&lock, __ATOMIC_RELEASE); }

bool take_sampling_signal(void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* Also the signal that cancels a thread, which sigfillset leaves out. */
    memset(&ours.sa_mask, 0xFF, sizeof ours.sa_mask);
    for (int kind = 0; kind < FAULT_KINDS; kind++) sigdelset(&ours.sa_mask, faults[kind]);
    struct sigaction *programs = &programs_actions[SIGURG];
    has_sampling_signal = next_sigaction()(SIGURG, NULL, programs) == 0 && programs->sa_handler == SIG_DFL &&
                          next_sigaction()(SIGURG, &ours, NULL) == 0;
    return has_sampling_signal;
}

static void on_fault(int number, siginfo_t *cause, void *context) {
    (void)context;
    bool was_sent = cause->si_code <= 0;
    if (escape && !was_sent) siglongjmp(*escape, 1); // NOLINT(bugprone-signal-handler): the reader holds nothing
    int saved = errno;
    if (was_sent) {
        /* It waits, blocked, until this thread's reading is over. */
        if (escape) sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
        raise(number);
    }
    sched_yield();
    errno = saved;
}

static void give_faults_back(void) {
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        next_sigaction()(faults[kind], &programs_actions[faults[kind]], NULL);
}

static void count_reader(int change) {
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    lock_sampler();
    for (int kind = 0; !readers && kind < FAULT_KINDS; kind++)
        next_sigaction()(faults[kind], &ours, &programs_actions[faults[kind]]);
    if (!(readers += change)) give_faults_back();
    unlock_sampler();
}

/* After a fault its signal stays blocked, until the sampler's handler returns. */
void read_with_care(void (*read)(stack_sample *), stack_sample *sample) {
    sigjmp_buf place;
    count_reader(1);
    if (!sigsetjmp(place, false)) {
        escape = &place;
        read(sample);
    }
    escape = NULL;
    count_reader(-1);
}

void forget_other_threads(void) {
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        struct sigaction now;
        if (next_sigaction()(faults[kind], NULL, &now) == 0 && now.sa_sigaction == on_fault)
            next_sigaction()(faults[kind], &programs_actions[faults[kind]], NULL);
    }
    readers = 0;
    unlock_sampler();
}

static bool is_shared(int number) {
    return has_sampling_signal && (number == SIGURG || number == SIGSEGV || number == SIGBUS);
}

static int change_action(int number, const struct sigaction *action, struct sigaction *old) {
    if (number == SIGURG ? !has_sampling_signal : !readers) return next_sigaction()(number, action, old);
    *old = programs_actions[number];
    if (!action) return 0;
    /* The child of vfork has its own handlers, but our memory. */
    if (!is_logged_process()) return next_sigaction()(number, action, NULL);
    programs_actions[number] = *action;
    if (number != SIGURG || action->sa_handler == SIG_DFL) return 0;
    stop_sampling_stacks();
    has_sampling_signal = false;
    return next_sigaction()(number, action, NULL);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!is_shared(number)) return next_sigaction()(number, action, old);
    struct sigaction wanted = action ? *action : (struct sigaction){0}, found;
    sigset_t mask;
    block_signals(&mask);
    lock_sampler();
    int result = change_action(number, action ? &wanted : NULL, &found);
    unlock_sampler();
    restore_signals(&mask);
    if (old && result == 0) *old = found;
    return result;
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler, int flags) {
    if (!is_shared(number) || handler == SIG_ERR) return set(number, handler);
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(next_signal(), number, handler, SA_RESTART);
}

/* What `signal` is under -std=c99. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(next___sysv_signal(), number, handler, (int)SA_RESETHAND | SA_NODEFER);
}
