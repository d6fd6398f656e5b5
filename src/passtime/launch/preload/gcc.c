/* GCC's compilers proper, which print a table of times at the end of their stderr.
 *
 * -ftime-report would be recorded in debug information and LTO objects, so the timers are started by calling
 * the function that the flag calls, which GCC exports for its plug-ins. They are given a clock of ours too.
 * GCC 12's own makes a system call at every timer, and ticks only every 10 ms; and the table
 * leaves out what rounds to 0.00. Ours is cheap, and runs fast so that the table has more digits.
 */
#include "compiler.h"

#include <sys/mman.h>
#include <sys/times.h>

#include "passtime/clock.h"

#define SPEEDUP 1000
#define TABLE_TITLE "\nTime variable"
#define TRIAL_READINGS 2000

/* Shared with the twin. */
static struct {
    int64_t speedup, readings;
} *shared;

static int64_t fast_ns(void) {
    static pt_clock clock;
    static int64_t origin, latest;
    int64_t now = pt_now(&clock);
    if (now > latest) latest = now;
    if (!origin) origin = now;
    shared->readings++;
    return (latest - origin) * SPEEDUP;
}

static clock_t fast_times(struct tms *usage) {
    *usage = (struct tms){0, 0, 0, 0};
    return fast_ns() / 10000000; /* Linux has 100 ticks a second */
}

static int fast_clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC) return clock_gettime(clock, time);
    int64_t ns = fast_ns();
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}

/* GCC's own bookkeeping around each reading takes about as long as the reading. */
static int64_t timer_cost_ns(void) {
    int64_t readings = shared->readings, start = pt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct tms usage;
    for (int count = 0; count < TRIAL_READINGS; count++) fast_times(&usage);
    return 2 * readings * (pt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / TRIAL_READINGS;
}

/* Where the table starts in the twin's stderr, or -1. */
static off_t find_table(int file) {
    off_t size = lseek(file, 0, SEEK_END), found = -1;
    char *text = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    if (text == MAP_FAILED) return -1;
    for (char *next; (next = memmem(text + found + 1, (size_t)(size - found - 1), TABLE_TITLE, strlen(TABLE_TITLE)));)
        found = next - text;
    munmap(text, (size_t)size);
    return found;
}

static void finish(const compile *job, const attempt *result, const char *path, bool user_wants_table) {
    off_t table = find_table(result->errors);
    if (table >= 0 && save_copy(result->errors, table, path)) log_timed(job, path, shared->speedup, timer_cost_ns());
    else log_untimed(job, result->status ? "failed" : "no table");
    if (table >= 0 && !user_wants_table && ftruncate(result->errors, table) != 0) return;
    finish_as_twin(result);
}

void prepare_gcc(compile *job) {
    if (HAS(job, "-E", "--version", "--help*", "--target-help")) return;
    char *folder = format("%.*s", (int)(base_name(job->executable) - job->executable - 1), job->executable);
    log_compiling(job, atoi(base_name(folder)) ? base_name(folder) : "", source_file(job->words));
    void (*start_timers)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "_Z12timevar_initv");
    bool user_wants_table = HAS(job, "-ftime-report") || !HAS(job, "-quiet");
    bool records_flags = HAS(job, "-g*", "-flto*", "-frecord-gcc-switches", "-fverbose-asm", "-version");
    if (HAS(job, "-fdiagnostics-*sarif*") || (!start_timers && !user_wants_table && records_flags)) {
        log_untimed(job, "would show");
        return;
    }
    const char *path = timing_path(job);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!path || shared == MAP_FAILED) return;
    shared->speedup = 1;
    pt_choose_clock();
    attempt result;
    int place = try_in_twin(job, &result);
    if (place == IN_TWIN && !user_wants_table) {
        if (rebind("times", fast_times, false) | rebind("clock_gettime", fast_clock_gettime, false))
            shared->speedup = SPEEDUP;
        if (start_timers) start_timers();
        else job->argv = insert_arguments(job->argv, 1, TEXTS("-ftime-report"));
    } else if (place == ATTEMPTED) {
        /* 1 is for errors in the source. An internal error is 4. */
        if (result.status == 0 || result.status == 1) finish(job, &result, path, user_wants_table);
        discard_attempt(job, &result);
    }
}
