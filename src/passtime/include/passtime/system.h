/* What the recorder asks of the compiler and the operating system. */
#ifndef PASSTIME_SYSTEM_H
#define PASSTIME_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "instructions.h"

/* Under -std=c11 glibc hides POSIX, and it is too late to ask for it if the program has included anything. */
#if defined(__GLIBC__) && !defined(O_CLOEXEC)
#define O_CLOEXEC __O_CLOEXEC
#endif
#if defined(__GLIBC__) && !defined(CLOCK_MONOTONIC) && (__TIMESIZE == 64 || !defined(__USE_TIME_BITS64))
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
extern int clock_gettime(int clock, struct timespec *time);
#endif

#define PT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PT_COLD __attribute__((noinline, cold, unused))
#define PT_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PT_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

#ifdef __GLIBC__
typedef int pt_clock_id;
#else
typedef clockid_t pt_clock_id;
#endif

#ifndef PT_READ_CLOCK
#define PT_READ_CLOCK clock_gettime
#endif

static inline int64_t pt_clock_ns(pt_clock_id clock) {
    struct timespec time = {0, 0};
    PT_READ_CLOCK(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t pt_monotonic_ns(void) { return pt_clock_ns(CLOCK_MONOTONIC); }

/* NULL unless the program runs under the instruction clock. */
static inline pt_counts *pt_find_counts(void) {
    int saved = errno;
    pt_counts *counts = (pt_counts *)(uintptr_t)pt_clock_ns(PT_COUNTS_CLOCK);
    errno = saved;
    return counts;
}

/* Reads the start of a small file. `text` is empty if that fails. */
static inline void pt_read_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0) close(file);
}

/* Stands for the caller's namespace of pids, in the bits above those of any start time. */
static inline int64_t pt_pid_space(void) {
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? (int64_t)(status.st_ino & 0xFFFFFF) << 36 : 0;
}

/* When the kernel made a process, from its `stat` file under /proc, and in which namespace. Together with the
 * pid this identifies the process, also across exec and when pids are reused. */
static inline int64_t pt_birth(const char *stat_path) {
    char text[1024];
    pt_read_text(stat_path, text, sizeof text);
    const char *field = strrchr(text, ')');
    for (int skipped = 0; field && skipped < 20; skipped++) field = strchr(field + 1, ' ');
    return (field ? strtoll(field, NULL, 10) : 0) | pt_pid_space();
}

/* The peak memory of this program image, or 0. `ru_maxrss` starts from the parent's peak instead. */
static inline int64_t pt_peak_bytes(void) {
    char text[4096];
    pt_read_text("/proc/self/status", text, sizeof text);
    const char *line = strstr(text, "VmHWM:");
    return line ? strtoll(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

/* Whether a file may grow to `size`. Writing past the limit raises SIGXFSZ, which kills. */
static inline int pt_may_grow_to(int64_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= (rlim_t)size;
}

#endif
