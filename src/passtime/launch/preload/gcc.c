/* GCC's compilers proper, which print a table of times at the end of their stderr.
 *
 * -ftime-report would be recorded in debug information and LTO objects, so the timers are started by calling
 * the function that the flag calls, which GCC exports for its plug-ins. They are given a clock of ours too.
 * GCC 12's own makes a system call at every timer, and ticks only every 10 ms; and the table
 * leaves out what rounds to 0.00. Ours is cheap, runs fast so that the table has more digits, and stands still
 * while GCC waits for a core. The table is taken out of stderr as it is written, and all else passes at once.
 */
#include "gcc.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/times.h>

#include "passtime/clock.h"

#define SPEEDUP 1000
#define INSTRUCTION_SPEEDUP 1000000
#define TRIALS 4
#define TRIAL_READINGS 500
#define TABLE_TITLE "\nTime variable"
#define TABLE_END "\n TOTAL "
#define CHECKING_NOTES "Extra diagnostic checks enabled*", "Configure with --*"
#define TIMER_FUNCTIONS                                                                                        \
    "_ZN5timer4pushE12timevar_id_t", "_ZN5timer3popE12timevar_id_t", "_ZN5timer5startE12timevar_id_t",         \
        "_ZN5timer4stopE12timevar_id_t", "_ZN5timer10cond_startE12timevar_id_t",                               \
        "_ZN5timer9cond_stopE12timevar_id_t", "_Z13timevar_start12timevar_id_t", "_Z12timevar_stop12timevar_id_t", \
        "_Z18timevar_cond_start12timevar_id_t", "_Z17timevar_cond_stop12timevar_id_tb", "_ZN5timer5printEP8_IO_FILE"
#define FAILED_ASSERTION "_Z11fancy_abortPKciS0_"

static const compile *this_job;
static const char *table_path;
static bool user_wants_table;

static struct {
    pt_clock clock;
    pt_watch watch;
    pt_pause paused;
    int64_t speedup, readings, last_ns, counted_ns;
    bool counts_blocked;
} fast = {.speedup = 1};

static struct {
    char *text;
    size_t size;
    bool is_whole;
} table;

static int64_t counted_ns(void) {
    int64_t now = pt_now(&fast.clock), gap_ns = now - fast.last_ns;
    if (gap_ns > 0 && pt_may_have_paused(&fast.watch, now, gap_ns)) {
        pt_pause pause = pt_pause_before(&fast.watch, now, gap_ns);
        fast.paused.queued_ns += pause.queued_ns;
        fast.paused.blocked_ns += fast.counts_blocked ? pause.blocked_ns : 0;
        gap_ns -= pause.queued_ns + (fast.counts_blocked ? 0 : pause.blocked_ns);
    }
    if (now > fast.last_ns) {
        fast.counted_ns += gap_ns;
        fast.last_ns = now;
    }
    fast.readings++;
    return fast.counted_ns;
}

static int64_t fast_ns(void) {
    int64_t now = counts ? pt_own_instructions(counts) : counted_ns();
    sample_gcc(now);
    return now * (counts ? INSTRUCTION_SPEEDUP : SPEEDUP);
}

void read_gcc_clock(void) { fast_ns(); }

void off_gcc_clock(void (*work)(void)) {
    if (!counts) counted_ns();
    overlook(work);
    fast.last_ns = pt_start_watch(&fast.watch);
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

static void use_fast_clock(void) {
    pt_choose_clock();
    fast.counts_blocked = strcmp(setting("PASSTIME_CLOCK="), "cpu") != 0;
    if (rebind(STAND_INS({"times", fast_times}, {"clock_gettime", fast_clock_gettime}), false))
        fast.speedup = counts ? INSTRUCTION_SPEEDUP : SPEEDUP;
    leave_out(TEXTS(TIMER_FUNCTIONS));
    fast.last_ns = pt_start_watch(&fast.watch);
}

/* GCC's own bookkeeping around each reading takes about as long as the reading. */
static int64_t timer_cost_ns(void) {
    int64_t readings = fast.readings, least_ns = INT64_MAX;
    struct tms usage;
    for (int trial = 0; readings && trial < TRIALS; trial++) {
        int64_t start_ns = pt_monotonic_ns();
        for (int count = 0; count < TRIAL_READINGS; count++) fast_times(&usage);
        int64_t taken_ns = pt_monotonic_ns() - start_ns;
        if (taken_ns < least_ns) least_ns = taken_ns;
    }
    return readings ? 2 * readings * least_ns / TRIAL_READINGS : 0;
}

static void log_table(void) {
    pt_pause paused = fast.paused;
    if (!table.is_whole || !save_file(table_path, table.text, table.size)) return;
    save_samples();
    log_timed(this_job, table_path, fast.speedup, timer_cost_ns(), paused);
}

/* Each piece is what one call of fprintf makes, so no diagnostic can be mistaken for the title. */
static bool take_if_of_table(const char *piece, size_t size) {
    bool is_title = size >= strlen(TABLE_TITLE) && starts_with(piece, TABLE_TITLE);
    if (!table_path || (!table.text && !is_title)) return false;
    if (table.is_whole) return matches(format("%.*s", (int)size, piece), TEXTS(CHECKING_NOTES));
    table.text = checked(realloc(table.text, table.size + size + 1));
    *(char *)mempcpy(table.text + table.size, piece, size) = '\0';
    table.size += size;
    table.is_whole = size && piece[size - 1] == '\n' && strstr(table.text, TABLE_END);
    return true;
}

static ssize_t write_piece(void *unused, const char *piece, size_t size) {
    (void)unused;
    if (is_copy) abort();
    if ((take_if_of_table(piece, size) && !user_wants_table) || take_if_about_plugins(piece, size)) return (ssize_t)size;
    size_t done = 0;
    for (ssize_t written; done < size && (written = write_to_stderr(piece + done, size - done)) > 0;) done += written;
    return (ssize_t)done;
}

static bool replace_stderr(void) {
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_piece});
    if (!stream || setvbuf(stream, NULL, _IONBF, 0) != 0) return false;
    stream->_fileno = STDERR_FILENO; /* GCC asks whether it is a terminal */
    stderr = stream;
    return true;
}

static int open_in_gcc(const char *path, int flags, mode_t mode) { return note_opened(open(path, flags, mode)); }

static FILE *fopen_in_gcc(const char *path, const char *mode) {
    FILE *stream = fopen(path, mode);
    if (stream) note_opened(fileno(stream));
    return stream;
}

static sighandler_t signal_in_gcc(int number, sighandler_t handler) {
    sighandler_t old = signal(number, handler);
    catch_crashes();
    return old;
}

/* A failed assertion raises no signal, and its function is called directly. So its first bytes become a jump. */
static struct {
    void (*function)(const char *, int, const char *);
    unsigned char bytes[12];
} assertion;

static bool swap_assertion_code(void) {
    unsigned char *code = (unsigned char *)assertion.function, old[sizeof assertion.bytes];
    unsigned char *page = code - (uintptr_t)code % (uintptr_t)getpagesize();
    size_t size = (size_t)(code - page) + sizeof old;
    if (mprotect(page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
    memcpy(old, code, sizeof old);
    memcpy(code, assertion.bytes, sizeof old);
    memcpy(assertion.bytes, old, sizeof old);
    mprotect(page, size, PROT_READ | PROT_EXEC);
    return true;
}

static void on_failed_assertion(const char *file, int line, const char *function) {
    if (is_copy) abort();
    repeat_if_harmless();
    if (!swap_assertion_code()) abort();
    assertion.function(file, line, function);
}

static bool catch_failed_assertions(void) {
    void (*target)(const char *, int, const char *) = on_failed_assertion;
#ifdef __x86_64__
    assertion.function = dlsym(RTLD_DEFAULT, FAILED_ASSERTION);
#endif
    unsigned char *end = mempcpy(assertion.bytes, "\x48\xB8", 2); /* movabs $target, %rax */
    end = mempcpy(end, &target, sizeof target);
    mempcpy(end, "\xFF\xE0", 2); /* jmp *%rax */
    return assertion.function && swap_assertion_code();
}

/* Returns whether a failed assertion would be repeated, as far as can be told beforehand. */
static bool guard_against_crashes(const compile *job) {
    allow_repeat(job, NULL);
    rebind(STAND_INS({"open", open_in_gcc}, {"open64", open_in_gcc}, {"fopen", fopen_in_gcc},
                     {"fopen64", fopen_in_gcc}, {"signal", signal_in_gcc}),
           false);
    struct stat source;
    bool is_piped = stat(source_file(job->words) ?: "", &source) != 0 || !S_ISREG(source.st_mode);
    return !counts && catch_failed_assertions() && can_repeat() && !is_piped && !getenv("CXX_MODULE_MAPPER") &&
           !HAS(job, "-fmodule-mapper=[<|=]*", "-fdump-*", "-fopt-info*", "-fplugin=*");
}

static bool is_on(const compile *job, const char *flag) {
    char **last = find_word(job->words, TEXTS(format("-f%s", flag), format("-fno-%s", flag)));
    return last && !starts_with(*last, "-fno-");
}

/* Returns why they stay off, or NULL. */
static const char *start_timers(compile *job, int version) {
    void (*start)(void) = dlsym(RTLD_DEFAULT, "_Z12timevar_initv");
    bool records_flags = HAS(job, "-g*", "-flto*", "-frecord-gcc-switches", "-fverbose-asm", "-version");
    if (HAS(job, "-fdiagnostics-*sarif*") || (!start && records_flags)) return "would show";
    /* Before GCC 8 the table has another form. */
    if (version ? version < 8 : !program_has_text("Time variable")) return "too old";
    /* Before GCC 15, an import inside an import fails an assertion in the timers. */
    if (!guard_against_crashes(job) && version < 15 && HAS(job, "-fmodules*", "-fmodule-header*")) return "modules";
    start_sampling(job, version, table_path);
    use_fast_clock();
    if (start) start();
    else job->argv = insert_arguments(job->argv, 1, TEXTS("-ftime-report"));
    return NULL;
}

void prepare_gcc(compile *job) {
    if (HAS(job, "-E", "--version", "--help*", "--target-help")) return;
    char *folder = format("%.*s", (int)(base_name(job->executable) - job->executable - 1), job->executable);
    int version = atoi(base_name(folder));
    log_compiling(job, version ? base_name(folder) : "", source_file(job->words));
    log_compile_command(job);
    if (!replace_stderr() || !(table_path = timing_path(job))) return;
    this_job = job;
    before_exit = log_table;
    user_wants_table = is_on(job, "time-report") || is_on(job, "stats") || !HAS(job, "-quiet");
    const char *obstacle = !user_wants_table ? start_timers(job, version) : counts ? "own timing" : NULL;
    if (!obstacle && user_wants_table) start_records(table_path, "own timing");
    if (!obstacle) return;
    table_path = NULL;
    log_untimed(job, obstacle);
}
