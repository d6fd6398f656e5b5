/* Lets a sample in at any moment, on a stack of our own, while the program sees the mask and the stack it has set.
 *
 * A blocked SIGURG would leave a thread unsampled, and then cut short its next `sigwait` or `ppoll`. And a thread or
 * a coroutine may have no room for a handler.
 */
#include "stacks.h"

static __thread struct {
    bool blocks_signal;
    stack_t ours, programs;
} self __attribute__((tls_model("initial-exec")));

NEXT(pthread_sigmask)
NEXT(sigprocmask)
NEXT(sigaltstack)

void block_signals(sigset_t *old) {
    sigset_t all;
    sigfillset(&all);
    next_pthread_sigmask()(SIG_BLOCK, &all, old);
}

void restore_signals(sigset_t *old) {
    if (!has_sampling_signal && self.blocks_signal) sigaddset(old, SIGURG);
    self.blocks_signal &= has_sampling_signal;
    next_pthread_sigmask()(SIG_SETMASK, old, NULL);
}

bool blocks_sampling_signal(void) { return self.blocks_signal; }

void let_samples_in(void *stack, size_t size, bool was_blocked) {
    sigset_t ours, old;
    sigemptyset(&ours), sigaddset(&ours, SIGURG);
    next_pthread_sigmask()(SIG_UNBLOCK, &ours, &old);
    self.blocks_signal = was_blocked || sigismember(&old, SIGURG);
    if (self.ours.ss_sp) return; /* after a fork */
    self.ours = (stack_t){.ss_sp = stack, .ss_size = size};
    next_sigaltstack()(NULL, &self.programs);
    if (self.programs.ss_flags & SS_DISABLE || self.programs.ss_size < size) next_sigaltstack()(&self.ours, NULL);
}

bool give_stack_back(void) {
    self.ours.ss_sp = NULL;
    return next_sigaltstack()(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0;
}

static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set, sigset_t *old) {
    if (!has_sampling_signal) return change(how, set, old);
    bool was_blocked = self.blocks_signal, is_named = set && sigismember(set, SIGURG);
    sigset_t without;
    if (set) without = *set, sigdelset(&without, SIGURG);
    int result = change(how, set && how != SIG_UNBLOCK ? &without : set, old);
    if (result == 0 && set && (is_named || how == SIG_SETMASK)) self.blocks_signal = is_named && how != SIG_UNBLOCK;
    if (result == 0 && old && was_blocked) sigaddset(old, SIGURG);
    return result;
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return change_mask(next_pthread_sigmask(), how, set, old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return change_mask(next_sigprocmask(), how, set, old);
}

/* The program's handlers run on the larger of the two stacks. */
EXPORT int sigaltstack(const stack_t *stack, stack_t *old) {
    if (!self.ours.ss_sp) return next_sigaltstack()(stack, old);
    stack_t before = self.programs, now;
    if (next_sigaltstack()(stack, &now) != 0) return -1;
    if (stack) {
        next_sigaltstack()(NULL, &self.programs);
        if (self.programs.ss_size < self.ours.ss_size) next_sigaltstack()(&self.ours, NULL);
    }
    if (!(before.ss_flags & SS_DISABLE)) before.ss_flags |= now.ss_flags & SS_ONSTACK;
    if (old) *old = before;
    return 0;
}
