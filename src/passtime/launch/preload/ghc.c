/* GHC. It gets -ddump-timings, and what that prints is taken out of its output as it is written.
 *
 * Each pass prints a row to stdout, in one write. GHC 8.10 and 9.0 also announce it on stderr, in several:
 *
 *     *** Simplifier [Main]:
 *     Simplifier [Main]: alloc=30460936 time=77.938
 */
#include "compiler.h"

#include <link.h>
#include <pthread.h>
#include <stdarg.h>

#define ANNOUNCEMENT "***"
#define LIBRARY "libHSghc-"

static const compile *this_job;
static const char *path;
static bool shows_rows, shows_announcements; /* the user has asked for them */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static FILE *rows; /* this and all below are under the mutex */
static char *rows_text;
static size_t rows_size;
static char held[2 * PATH_MAX]; /* the start of what may be an announcement */
static size_t held_size;
static bool is_inside_line;

static bool is_row(const char *text, size_t size) {
    bool is_one_line = size && memchr(text, '\n', size) == text + size - 1;
    const char *figures = is_one_line ? memmem(text, size, ": alloc=", 8) : NULL;
    return figures && memmem(figures, size - (size_t)(figures - text), " time=", 6);
}

static void release(void) {
    for (size_t done = 0; done < held_size;) {
        ssize_t size = write(STDERR_FILENO, held + done, held_size - done);
        if (size < 0 && errno != EINTR) break;
        done += size > 0 ? (size_t)size : 0;
    }
    held_size = 0;
}

/* Returns whether it has taken these bytes of stderr. */
static bool hold(const char *text, size_t size) {
    bool may_start = !is_inside_line && size >= strlen(ANNOUNCEMENT) && starts_with(text, ANNOUNCEMENT);
    is_inside_line = text[size - 1] != '\n';
    if (!held_size && !may_start) return false;
    if (held_size + size >= sizeof held) {
        release();
        return false;
    }
    *(char *)mempcpy(held + held_size, text, size) = '\0';
    held_size += size;
    /* A pass with settings in braces has a line for each. */
    if (matches(held, TEXTS("[*][*][*] *:\n"))) held_size = 0;
    else if (!is_inside_line && !matches(held, TEXTS("*{*,\n"))) release();
    return true;
}

static ssize_t write_without_timings(int file, const void *bytes, size_t size) {
    bool is_taken = false;
    if (file == STDERR_FILENO ? size && !shows_announcements : is_row(bytes, size)) {
        pthread_mutex_lock(&mutex);
        if (file == STDERR_FILENO) is_taken = hold(bytes, size);
        else if (rows) fwrite(bytes, 1, size, rows);
        is_taken |= file != STDERR_FILENO && !shows_rows;
        pthread_mutex_unlock(&mutex);
    }
    return is_taken ? (ssize_t)size : write(file, bytes, size);
}

/* Under -ddump-to-file, which Stack always gives, the rows go to a file beside each module. */
static int open_without_timings(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool is_ours = !shows_rows && (flags & O_CREAT) && matches(name, TEXTS("*.dump-timings"));
    return open(is_ours ? "/dev/null" : name, flags, mode);
}

static void save_rows(void) {
    pthread_mutex_lock(&mutex);
    release();
    bool is_whole = fclose(rows) == 0;
    rows = NULL;
    if (is_whole && rows_size && save_file(path, rows_text, rows_size)) log_timed(this_job, path, 1, 0, (pt_pause){0});
    else if (rows_size) log_untimed(this_job, "disk full");
    pthread_mutex_unlock(&mutex);
}

/* libHSghc-9.0.2-ghc9.0.2.so */
static const char *version(void) {
    for (const struct link_map *each = _r_debug.r_map; each; each = each->l_next) {
        const char *name = base_name(each->l_name), *digits = name + strlen(LIBRARY);
        if (matches(name, TEXTS(LIBRARY "[0-9]*"))) return format("%.*s", (int)strcspn(digits, "-"), digits);
    }
    return "";
}

static bool compiles(const compile *job) {
    return !HAS(job, "--interactive", "-e", "--run", "--frontend", "-[EMV?]", "--help", "--info", "--*version",
                "--print-*", "--show-*", "--supported-*", "--abi-hash");
}

/* Otherwise GHC finds the modules by itself. */
static const char *only_source(const compile *job) {
    char **last = find_word(job->words, TEXTS("*.hs", "*.lhs"));
    for (char **word = job->words; last && word < last; word++)
        if (matches(*word, TEXTS("*.hs", "*.lhs"))) return NULL;
    return last && HAS(job, "-c") && !HAS(job, "--make") ? *last : NULL;
}

/* GHC waits until a stream can be written to, and fails at a closed one, before it gets to `write`. */
static bool is_writable(int file) {
    int flags = fcntl(file, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

void prepare_ghc(compile *job) {
    if (!compiles(job)) return;
    if (HAS(job, "-ddump-json", "-dppr-debug", "@*") || !is_writable(STDOUT_FILENO) || !is_writable(STDERR_FILENO)) {
        log_untimed(job, "would show");
        return;
    }
    if (!(path = timing_path(job)) || !(rows = open_memstream(&rows_text, &rows_size))) return;
    char **verbosity = find_word(job->words, TEXTS("-v", "-v[0-9]", "-dshow-passes"));
    shows_rows = HAS(job, "-ddump-timings");
    shows_announcements = shows_rows || (verbosity && !matches(*verbosity, TEXTS("-v[01]")));
    const stand_in *filters =
        STAND_INS({"write", write_without_timings}, {"open", open_without_timings}, {"open64", open_without_timings});
    if (!(rebind(filters, true) & 1)) {
        log_untimed(job, "would show");
        return;
    }
    log_compiling(job, version(), only_source(job));
    this_job = job;
    before_exit = save_rows;
    /* With -c, any dump turns on -fforce-recomp. The user's own flags come later, and so still can. */
    if (!shows_rows) job->argv = insert_arguments(job->argv, 1, TEXTS("-ddump-timings", "-fno-force-recomp"));
}
