/* Gives each thread a timer on its own CPU time, and takes a sample when that fires.
 *
 * The kernel looks at such timers once a tick, and signals as the thread returns to its own code. The timer is set
 * anew after each sample, far enough ahead that sampling keeps to its share of the thread's time.
 */
#include "stacks.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define PERIOD_NS 4000000
#define TIME_PER_COST 64
/* The cost is averaged over so many samples. One that faults pages in would otherwise leave a long gap. */
#define AVERAGED_SAMPLES 64
#define MOST_ASKERS 4
#define HANDLER_STACK_BYTES (256 << 10)

typedef struct sampled_thread {
    struct sampled_thread *next;
    int timer;
    int64_t sampled_ns; /* its CPU time up to which samples account for it */
    int64_t cost_ns;
    _Alignas(64) char stack[HANDLER_STACK_BYTES];
    stack_sample sample;
} sampled_thread;

static __thread sampled_thread *self __attribute__((tls_model("initial-exec")));
static sampled_thread *threads; /* under the lock */
static pthread_key_t thread_key;
static volatile bool is_sampling;
static int64_t tick_ns;

static open_pass (*askers[MOST_ASKERS])(void);

static void replace_asker(open_pass (*old)(void), open_pass (*new)(void)) {
    for (int place = 0; place < MOST_ASKERS; place++)
        if (__sync_bool_compare_and_swap(&askers[place], old, new)) return;
}

void ask_for_passes(open_pass (*ask)(void)) { replace_asker(NULL, ask); }

/* passtime.h and the Python recorder call this if it exists: as they start, and before they are unloaded. */
EXPORT void passtime_offer_passes(open_pass (*ask)(void), int is_offered) {
    replace_asker(is_offered ? NULL : ask, is_offered ? ask : NULL);
}

static void find_pass(stack_sample *sample) {
    for (int place = MOST_ASKERS - 1; place >= 0 && sample->pass.source == NO_PASS; place--) {
        open_pass (*ask)(void) = __atomic_load_n(&askers[place], __ATOMIC_RELAXED);
        if (ask) sample->pass = ask();
    }
}

static void read_sample(stack_sample *sample) {
    find_pass(sample);
    if (interpreter) read_python_frames(sample);
    unwind(sample);
}

static void set_timer(int64_t ns) {
    struct itimerspec once = {.it_value = {ns / 1000000000, ns % 1000000000}};
    syscall(SYS_timer_settime, self->timer, 0, &once, NULL);
}

/* The signal comes up to a tick after the timer has run out. */
static void await_sample(int64_t wait_ns) { set_timer(wait_ns > tick_ns ? wait_ns - tick_ns : tick_ns / 100); }

static bool take_sample(int64_t weight_ns) {
    stack_sample *sample = &self->sample;
    sample->pass.source = NO_PASS;
    sample->stack.count = sample->python.count = sample->line = sample->is_cut_off = 0;
    read_with_care(read_sample, sample);
    lock_sampler();
    bool has_room = write_sample(sample, weight_ns);
    unlock_sampler();
    return has_room;
}

/* A fault that is blocked kills. The mask comes back as the handler returns. */
static void allow_faults(const sigset_t *blocked) {
    sigset_t faults;
    sigemptyset(&faults), sigaddset(&faults, SIGSEGV), sigaddset(&faults, SIGBUS);
    if (sigismember(blocked, SIGSEGV) || sigismember(blocked, SIGBUS)) pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

static void on_timer(int number, siginfo_t *cause, void *context) {
    (void)number;
    if (!self || !is_sampling || cause->si_code != SI_TIMER) return;
    int saved = errno;
    int64_t start_ns = pt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    allow_faults(&((ucontext_t *)context)->uc_sigmask);
    if (take_sample(start_ns - self->sampled_ns)) {
        self->sampled_ns = pt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        self->cost_ns += (self->sampled_ns - start_ns - self->cost_ns) / AVERAGED_SAMPLES;
        await_sample(self->cost_ns * TIME_PER_COST > PERIOD_NS ? self->cost_ns * TIME_PER_COST : PERIOD_NS);
    }
    errno = saved;
}

static void locked(void (*change)(void)) {
    sigset_t old;
    block_signals(&old);
    lock_sampler();
    change();
    unlock_sampler();
    restore_signals(&old);
}

static void add_self(void) {
    self->next = threads;
    threads = self;
    /* Any moment of the first period is as likely as another. */
    if (is_sampling) await_sample(tick_ns + pt_monotonic_ns() % (PERIOD_NS > tick_ns ? PERIOD_NS - tick_ns : 1));
}

static void remove_self(void) {
    for (sampled_thread **link = &threads; *link; link = &(*link)->next)
        if (*link == self) {
            *link = self->next;
            break;
        }
    syscall(SYS_timer_delete, self->timer);
    if (give_stack_back()) munmap(self, sizeof *self);
    self = NULL;
}

static void end_thread(void *unused) {
    (void)unused;
    if (self) locked(remove_self);
}

static void start_thread(bool blocks_signal) {
    int saved = errno;
    sampled_thread *own = self ?: mmap(NULL, sizeof *own, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigevent to_thread = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    to_thread._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    self = NULL;
    if (own != MAP_FAILED && syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &to_thread, &own->timer) == 0) {
        /* On average, half a period before the first sample and half after the last would be nobody's. */
        own->sampled_ns = pt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - PERIOD_NS / 2;
        let_samples_in(own->stack, sizeof own->stack, blocks_signal);
        pthread_setspecific(thread_key, self = own);
        locked(add_self);
    }
    errno = saved;
}

void stop_sampling_stacks(void) {
    is_sampling = false;
    for (sampled_thread *each = threads; each; each = each->next)
        syscall(SYS_timer_settime, each->timer, 0, &(struct itimerspec){{0, 0}, {0, 0}}, NULL);
}

/* A child has no timers, and of the threads only the one that forked. */
static void after_fork(void) {
    int saved = errno;
    forget_other_threads();
    forget_sample_file();
    threads = NULL;
    is_sampling = is_sampling && is_logged_process();
    if (is_sampling) start_thread(blocks_sampling_signal());
    else self = NULL;
    errno = saved;
}

void start_sampling_stacks(void) {
    struct timespec tick = {0, PERIOD_NS};
    /* Sanitizers have handlers and threads of their own kind. */
    bool is_sanitized = SYMBOL("__sanitizer_set_report_path");
    if (!is_sanitized && can_unwind() && pthread_key_create(&thread_key, end_thread) == 0 &&
        take_sampling_signal(on_timer)) {
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
        tick_ns = tick.tv_nsec;
        find_python();
        pthread_atfork(NULL, NULL, after_fork);
        is_sampling = true;
        start_thread(false);
    }
    dlerror();
}

typedef struct {
    void *(*function)(void *);
    void *argument;
    bool blocks_signal;
} thread_start;

static void *run_thread(void *given) {
    thread_start start = *(thread_start *)given;
    free(given);
    start_thread(start.blocks_signal);
    return start.function(start.argument);
}

NEXT(pthread_create)

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                          void *argument) {
    thread_start *start = is_sampling ? malloc(sizeof *start) : NULL;
    if (!start) return next_pthread_create()(thread, attributes, function, argument);
    *start = (thread_start){function, argument, blocks_sampling_signal()};
    int error = next_pthread_create()(thread, attributes, run_thread, start);
    if (error) free(start);
    return error;
}
