/* Notes when each thread of a tracing compiler was off the processor. The compiler's clock stays true, and so do
 * its time-outs and its timeline: readers/fold/pauses.h takes the pauses out of the passes, and has the layout.
 *
 * Under the instruction clock, the compiler's clock is the count of all its threads, as if they shared one core.
 * So it never runs backwards from one thread to another, and what the others did meanwhile is a thread's pause.
 */
#include "stacks.h"

#include <pthread.h>
#include <sys/syscall.h>

#define WORKING_NS 1000000

typedef struct {
    int64_t thread, from_ns, to_ns;
    pt_pause pause;
    int64_t mark;
} record;

typedef struct {
    int64_t start_ns, calendar_ns;
    record records[];
} pause_file;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pause_file *file; /* this and the next two are under the mutex */
static size_t count, capacity;

bool has_untraced_pool;
int64_t trace_speedup = 1;

static int64_t start_ns, start_calendar_ns, *first_threads_mark;
static void (*awaiting_start)(void);

static __thread struct {
    int64_t last_ns, calendar_ns, pool_ns, others;
    int64_t mark; /* of the samples of stacks since the last reading, or 0 */
    bool has_started_trace;
    pt_watch watch;
} self __attribute__((tls_model("initial-exec")));

static bool make_room(void) {
    if (count < capacity) return true;
    pause_file *larger = realloc(file, sizeof *file + (2 * capacity + 256) * sizeof(record));
    if (!larger) return false;
    file = larger;
    capacity = 2 * capacity + 256;
    return true;
}

/* A pass that pauses while the pool works for it keeps as much of that time as the pool has worked. For the
 * rest, the pool was waiting for a core. */
static pt_pause credit_pool(pt_pause pause, int64_t now) {
    int64_t own_ns = now - self.watch.off_ns, pool_ns = pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns;
    int64_t worked_ns = pool_ns - self.pool_ns;
    self.pool_ns = pool_ns;
    if (worked_ns < PT_INTERRUPTS_NS) return pause;
    int64_t rest_ns = pause.queued_ns + pause.blocked_ns - worked_ns;
    return (pt_pause){rest_ns > 0 ? rest_ns : 0, 0};
}

/* A worker thread blocks only on locks, such as the allocator's. On a busy machine their holder is waiting for
 * a core, and so in effect is the worker. A thread that has hardly run in the gap is waiting for work instead. */
static pt_pause with_locks_as_queued(pt_pause pause, int64_t gap_ns) {
    int64_t running_ns = gap_ns - pause.queued_ns - pause.blocked_ns;
    if (self.has_started_trace || running_ns < WORKING_NS || pause.queued_ns < running_ns / 4) return pause;
    return (pt_pause){pause.queued_ns + pause.blocked_ns, 0};
}

static bool has_pool(void) { return has_untraced_pool && syscall(SYS_gettid) == getpid(); }

static void note_pause(int64_t now, pt_pause pause) {
    int64_t mark = __atomic_exchange_n(&self.mark, 0, __ATOMIC_RELAXED);
    if (!pause.queued_ns && !pause.blocked_ns && !mark) return;
    int saved = errno;
    pthread_mutex_lock(&mutex);
    if (make_room()) file->records[count++] = (record){syscall(SYS_gettid), self.last_ns, now, pause, mark};
    pthread_mutex_unlock(&mutex);
    errno = saved;
}

static int64_t counted_now(void) {
    int64_t others = counts->others, now = (pt_own_instructions(counts) + others) * trace_speedup;
    if (self.last_ns && others != self.others && !has_pool())
        note_pause(now, (pt_pause){(others - self.others) * trace_speedup, 0});
    self.others = others;
    return now;
}

static void note_gap(int64_t now) {
    if (!self.last_ns) {
        pt_start_watch(&self.watch);
        return;
    }
    pt_pause pause = pt_pause_before(&self.watch, now, now - self.last_ns);
    note_pause(now, has_pool() ? credit_pool(pause, now) : with_locks_as_queued(pause, now - self.last_ns));
}

/* A sample's pass is that of the gap between two readings which it falls in. A pool works for the first thread. */
static open_pass mark_gap(void) {
    static int64_t marks;
    int64_t *mark = has_untraced_pool && !self.last_ns ? first_threads_mark : &self.mark, known = 0;
    int64_t fresh = __atomic_add_fetch(&marks, 1, __ATOMIC_RELAXED);
    bool is_first = __atomic_compare_exchange_n(mark, &known, fresh, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return (open_pass){TRACE_MARK, is_first ? fresh : known};
}

void mark_samples(void) {
    first_threads_mark = &self.mark;
    ask_for_passes(mark_gap);
}

void start_trace_at_last_reading(void) {
    start_ns = self.last_ns;
    self.has_started_trace = true;
}

void start_trace_after_calendar(void (*on_start)(void)) { awaiting_start = on_start; }

trace_origin origin_of_trace(void) { return (trace_origin){start_ns, start_calendar_ns}; }

int clock_noting_pauses(clockid_t clock, struct timespec *time) {
    int64_t now;
    if (counts && clock == CLOCK_MONOTONIC) {
        now = counted_now();
        *time = (struct timespec){now / 1000000000, now % 1000000000};
    } else {
        if (clock_gettime(clock, time) != 0) return -1;
        now = (int64_t)time->tv_sec * 1000000000 + time->tv_nsec;
        if (clock == CLOCK_REALTIME) self.calendar_ns = now;
        if (clock != CLOCK_MONOTONIC) return 0;
        if (now > self.last_ns && pt_may_have_paused(&self.watch, now, now - self.last_ns)) note_gap(now);
        if (self.mark && self.last_ns) note_pause(now, (pt_pause){0, 0});
    }
    self.last_ns = now;
    if (awaiting_start && self.calendar_ns) {
        start_trace_at_last_reading();
        start_calendar_ns = self.calendar_ns;
        awaiting_start();
        awaiting_start = NULL;
    }
    return 0;
}

int64_t trace_time_ns(void) {
    struct timespec time;
    clock_noting_pauses(CLOCK_MONOTONIC, &time);
    return self.last_ns - start_ns;
}

int64_t save_pauses(const char *path) {
    int64_t queued_ns = 0;
    pthread_mutex_lock(&mutex);
    if (start_ns && make_room()) {
        file->start_ns = start_ns;
        file->calendar_ns = start_calendar_ns;
        save_file(path, file, sizeof *file + count * sizeof(record));
    }
    pid_t first_thread = getpid();
    for (size_t index = 0; index < count; index++)
        if (file->records[index].thread != first_thread) queued_ns += file->records[index].pause.queued_ns;
    pthread_mutex_unlock(&mutex);
    return counts ? 0 : queued_ns;
}
