/* rustc, whose self-profile is an unstable option.
 *
 * RUSTC_BOOTSTRAP=1 would allow it, but also changes symbol names, diagnostics and what feature probes find.
 * So only rustc's first look at that variable, which is its check of the command line, is answered with 1. The
 * compile itself then sees the real environment. A trial with --version shows beforehand whether all this works.
 */
#include "compiler.h"

#include <sys/mman.h>

/* The arguments of activities name the procedural macros. */
#define EVENTS_FLAG "-Zself-profile-events=default,function-args"

static const char *profile_path;

static char *getenv_allowing_once(const char *name) {
    static bool has_allowed;
    if (has_allowed || strcmp(name, "RUSTC_BOOTSTRAP") != 0) return getenv(name);
    has_allowed = true;
    return "1";
}

/* rustc's version, or NULL if it refuses `flag`. */
static const char *try_flag(const compile *job, const char *flag) {
    static char answer[128];
    int file = memfd_create("version", MFD_CLOEXEC);
    forks_quietly = true;
    pid_t trial = file < 0 ? -1 : fork();
    forks_quietly = false;
    if (trial == 0) {
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
        /* An older rustc takes its arguments from the loader and not from `main`. It must not compile here. */
        for (int index = 1; job->argv[index]; index++) job->argv[index] = "--no-such-option";
        _exit(job->main(3, (char *[]){job->argv[0], (char *)flag, "--version", NULL}, environ));
    }
    bool works = trial > 0 && reap_quietly(trial) == 0 && pread(file, answer, sizeof answer - 1, 0) > 0;
    close(file);
    return works && starts_with(answer, "rustc ") ? strtok(answer + strlen("rustc "), " \n") : NULL;
}

static bool is_profile(const char *path) { return starts_with(path, spool); }

static void finish_profile(void) {
    append_rust_functions(profile_path);
    log_trace();
}

static bool compiles(const compile *job) {
    return !HAS(job, "--print*", "-V", "-vV", "--version", "--help", "-h", "--explain*") &&
           (source_file(job->words) || reads_standard_input(job->words));
}

/* Valgrind shows a processor of its own, for which rustc would then compile. */
bool should_count_rustc(compile *job) {
    if (!compiles(job)) return false;
    if (!HAS(job, "*target[-_]cpu=native")) return true;
    log_event(NOT_COUNTED, own_event(), TEXTS("native"));
    return false;
}

void prepare_rustc(compile *job) {
    if (!compiles(job)) return;
    const char *version = NULL, *flag = NULL, *path = NULL;
    if (HAS(job, "self-profile*", "-Zself-profile*")) {
        log_untimed(job, "own profile");
    } else if ((path = timing_path(job))) {
        /* With unstable options of the user's own, whether they are allowed is not ours to change. */
        if (!HAS(job, "-Z*")) rebind(STAND_INS({"getenv", getenv_allowing_once}), true);
        version = try_flag(job, flag = format("-Zself-profile=%s", spool));
        if (!version) {
            rebind(STAND_INS({"getenv", getenv}), true);
            log_untimed(job, "refused");
        }
    }
    log_compiling(job, version ?: "", source_file(job->words));
    log_crate(job->words);
    if (!version) return;
    if (!expect_trace(job, (trace_plan){.path = path, .is_trace = is_profile, .starts_before_opening = true})) {
        rebind(STAND_INS({"getenv", getenv}), true);
        return;
    }
    const char *events = *setting("PASSTIME_LLVM_PASSES=") ? EVENTS_FLAG ",llvm" : EVENTS_FLAG;
    job->argv = insert_arguments(job->argv, 1, TEXTS(flag, events));
    profile_path = path;
    before_exit = finish_profile;
    watch_rust_functions();
}
