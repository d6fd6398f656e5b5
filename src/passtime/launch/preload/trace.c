/* Stands between a compiler and the file of its trace. The file goes to the spool whatever the compiler calls it,
 * and no failure to write it reaches the compiler, which would fail the compile for that. */
#include "records.h"

#include <stdarg.h>
#include <sys/sendfile.h>

#define BEGIN "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefE"
#define STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define LLVM_TRACING                                                                                             \
    BEGIN "S0_", BEGIN "NS_12function_refIF" STRING "vEEE", BEGIN "NS_12function_refIFNS_17TimeTraceMetadataEvEEE", \
        "_ZN4llvm27timeTraceAsyncProfilerBeginENS_9StringRefES0_", "_ZN4llvm20timeTraceProfilerEndEv",           \
        "_ZN4llvm20timeTraceProfilerEndEPNS_22TimeTraceProfilerEntryE",                                          \
        "_ZN4llvm22timeTraceProfilerWriteENS_9StringRefES0_",                                                    \
        "_ZN4llvm22timeTraceProfilerWriteERNS_17raw_pwrite_streamE", "_ZN4llvm24timeTraceProfilerCleanupEv",     \
        "_ZN4llvm26TimeProfilingPassesHandler13runBeforePassENS_9StringRefENS_3AnyE"

static const compile *this_job;
static trace_plan plan;
static bool has_size_limit;

static struct {
    bool is_open, is_cut_off;
    struct stat status;
    int64_t cpu_ns; /* of the thread that opened it, at that moment */
} trace;

int open_trace(int flags) {
    if (plan.starts_before_opening) start_trace_at_last_reading();
    trace.cpu_ns = pt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int file = open(plan.path, flags, 0600);
    trace.is_open = file >= 0 && fstat(file, &trace.status) == 0;
    return file >= 0 ? file : open("/dev/null", O_WRONLY | O_CLOEXEC);
}

static int open_in_compiler(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (flags & O_CREAT && plan.is_trace && plan.is_trace(path)) return open_trace(flags);
    int file = flags & O_CREAT ? open_if_includes(path) : -1;
    return file >= 0 ? file : note_opened(open(path, flags, mode));
}

static bool is_trace_file(int file) {
    struct stat status;
    int saved = errno;
    bool is_same = trace.is_open && fstat(file, &status) == 0 && status.st_ino == trace.status.st_ino &&
                   status.st_dev == trace.status.st_dev;
    errno = saved;
    return is_same;
}

static ssize_t write_in_compiler(int file, const void *bytes, size_t size) {
    if ((trace.is_cut_off || has_size_limit) && is_trace_file(file)) {
        trace.is_cut_off |= !pt_may_grow_to(lseek(file, 0, SEEK_CUR) + (off_t)size);
        if (trace.is_cut_off) return (ssize_t)size;
    }
    ssize_t written = file == STDERR_FILENO ? write_to_stderr(bytes, size) : write(file, bytes, size);
    if (written >= 0 || errno == EINTR || !is_trace_file(file)) return written;
    trace.is_cut_off = true;
    return (ssize_t)size;
}

void write_to_trace(int file, const char *bytes, size_t size) {
    while (size && !trace.is_cut_off) {
        ssize_t written = write_in_compiler(file, bytes, size);
        if (written > 0) bytes += written, size -= (size_t)written;
        else if (written == 0 || errno != EINTR) trace.is_cut_off = true;
    }
}

bool save_file(const char *path, const void *bytes, size_t size) {
    int file = pt_may_grow_to((int64_t)size) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    bool is_whole = file >= 0 && write(file, bytes, size) == (ssize_t)size;
    if (file >= 0) close(file);
    return is_whole;
}

static bool copy_users_trace(void) {
    struct stat status;
    if (stat(plan.users_trace, &status) != 0 || !S_ISREG(status.st_mode) || !pt_may_grow_to(status.st_size))
        return false;
    int from = open(plan.users_trace, O_RDONLY | O_CLOEXEC);
    int to = open(plan.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t copied;
    while ((copied = sendfile(to, from, NULL, INT_MAX)) > 0) continue;
    close(from), close(to);
    return copied == 0;
}

void log_trace(void) {
    before_exit = NULL;
    if (trace.is_cut_off) {
        unlink(plan.path);
        log_untimed(this_job, "disk full");
    } else if (trace.is_open || (plan.users_trace && copy_users_trace())) {
        bool was_written_at_end = trace.is_open && !plan.starts_before_opening && !counts;
        int64_t writing_ns = was_written_at_end ? pt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - trace.cpu_ns : 0;
        pt_pause of_others = {save_pauses(format("%s.pauses", plan.path)), 0};
        save_includes();
        log_timed(this_job, plan.path, trace_speedup, writing_ns, of_others);
    }
}

void leave_out_llvm_tracing(void) {
    static bool is_done;
    if (!is_done) leave_out(TEXTS(LLVM_TRACING));
    is_done = true;
}

bool expect_trace(const compile *job, trace_plan wanted) {
    enum { OPEN = 1 << 0, OPEN64 = 1 << 1 };
    if (counts && wanted.path && wanted.users_trace) log_untimed(job, "own timing");
    if (counts && (!wanted.path || wanted.users_trace)) return false;
    this_job = job;
    plan = wanted;
    has_size_limit = !pt_may_grow_to(INT64_MAX);
    unsigned found = rebind(STAND_INS({"open", open_in_compiler}, {"open64", open_in_compiler},
                                      {"write", write_in_compiler}, {"clock_gettime", clock_noting_pauses}),
                            true);
    if (!plan.path || !(found & (OPEN | OPEN64))) return false;
    before_exit = log_trace;
    mark_samples();
    if (counts) pt_leave_out(counts, (uintptr_t)clock_noting_pauses);
    if (plan.starts_before_opening) return true;
    leave_out_llvm_tracing();
    if (counts) trace_speedup = 1000; /* LLVM writes whole microseconds */
    /* This deletes the half-written files that LLVM would delete as it died. */
    void (*clean_up)(void) = dlsym(RTLD_DEFAULT, "_ZN4llvm3sys20RunInterruptHandlersEv");
    if (clean_up && !plan.users_trace) allow_repeat(job, clean_up);
    start_trace_after_calendar(catch_crashes);
    return true;
}
