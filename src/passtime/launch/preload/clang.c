/* clang. Its driver compiles a single file in its own process, and runs `clang -cc1` for anything more. */
#include "compiler.h"

#include <stdarg.h>

/* Before this version a trace cannot be given a name: it goes beside the output. */
#define NAMES_TRACES 16

static int version_of(const compile *job) {
    const char *resources = option_value(job->words, "-resource-dir"), *dash = strrchr(base_name(job->executable), '-');
    return (resources ? atoi(base_name(resources)) : 0) ?: loaded_llvm_version() ?: dash ? atoi(dash + 1) : 0;
}

static const char *trace_beside_output(const compile *job) {
    char *path = format("%s", option_value(job->words, "-o") ?: ""), *dot = strrchr(base_name(path), '.');
    if (dot) *dot = '\0';
    return format("%s.json", path);
}

static const char *default_trace, *wanted_trace;

static int open_elsewhere(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open(flags & O_CREAT && strcmp(path, default_trace) == 0 ? wanted_trace : path, flags, mode);
}

static void prepare_front_end(compile *job, int version, const char *path) {
    bool is_old = version && version < NAMES_TRACES;
    const char *users_trace = option_value(job->words, "-ftime-trace=");
    if (users_trace && starts_with(users_trace, spool)) users_trace = NULL; /* we gave that to its driver */
    else if (!users_trace && HAS(job, "-ftime-trace")) users_trace = trace_beside_output(job);
    if (!try_with_trace(job, path, users_trace) || users_trace) return;
    if (is_old) {
        default_trace = trace_beside_output(job);
        wanted_trace = path;
        if (!(rebind("open", open_elsewhere, true) | rebind("open64", open_elsewhere, true))) _exit(1);
    }
    job->argv = insert_arguments(job->argv, count_words(job->argv),
                                 TEXTS(is_old ? "-ftime-trace" : format("-ftime-trace=%s", path),
                                       format("-ftime-trace-granularity=%s", granularity())));
}

static void prepare_driver(compile *job, const char *path) {
    if (!try_with_trace(job, path, NULL)) return;
    job->argv = insert_arguments(job->argv, 1,
                                 TEXTS("--start-no-unused-arguments", "-fno-crash-diagnostics",
                                       "-Xclang", format("-ftime-trace=%s", path),
                                       "-Xclang", format("-ftime-trace-granularity=%s", granularity()),
                                       "--end-no-unused-arguments"));
}

/* A driver that is asked for statistics runs -cc1 as a process. Unlike a flag, this is recorded nowhere. */
static void leave_to_front_end(const compile *job) {
    if (getenv("CC_PRINT_PROC_STAT") || HAS(job, "-fproc-stat-report*")) return;
    setenv("CC_PRINT_PROC_STAT", "1", 1);
    setenv("CC_PRINT_PROC_STAT_FILE", format("%s/clang-statistics", spool), 1);
}

void prepare_clang(compile *job) {
    bool is_front_end = strcmp(job->words[0], "-cc1") == 0;
    if (HAS(job, "-E", "-Eonly", "-M", "-MM", "-###", "--version", "--help", "-print-*", "--print-*", "-cc1?*")) return;
    if (!is_front_end && !HAS(job, "-c", "-S", "-fsyntax-only", "--precompile", "*-header")) return;
    int version = version_of(job);
    bool keeps_arguments = HAS(job, "-[fg]record-command-line", "-[fg]record-gcc-switches", "-MJ*", "-gen-cdb-*");
    bool is_unusual = HAS(job, "-ftime-trace*", "--driver-mode=*") || strstr(base_name(job->argv[0]), "clang-cl");
    if (!is_front_end && !HAS(job, "-v") && (keeps_arguments || is_unusual || (version && version < NAMES_TRACES))) {
        leave_to_front_end(job);
        return;
    }
    log_compiling(job, version ? format("%d", version) : "", source_file(job->words));
    const char *path;
    if (HAS(job, "-fembed-bitcode*", "-gcodeview") || (!is_front_end && HAS(job, "-v", "*-windows-msvc*")))
        log_untimed(job, "would show");
    else if ((path = timing_path(job)) && is_front_end)
        prepare_front_end(job, version, path);
    else if (path)
        prepare_driver(job, path);
}
