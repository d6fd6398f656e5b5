/* tsc. The node that runs it is made to load launch/node/tsc.cjs first, which does the timing. */
#include "compiler.h"

#define HOOK "node/tsc.cjs"

static const compile *this_job;
static const char *path;

bool is_tsc(char **argv) {
    for (argv++; *argv && (*argv)[0] == '-'; argv++) {
        if (matches(*argv, TEXTS("-[ep]", "--eval", "--print", "--run"))) return false;
        if (matches(*argv, TEXTS("-r", "--require", "--import", "--*loader")) && argv[1]) argv++;
    }
    return *argv && matches(base_name(*argv), TEXTS("tsc", "tsc.js"));
}

/* The file's first line is the version. There is no file if the hook did not know this tsc. */
static void log_measures(void) {
    char version[64];
    if (!read_head(path, version, sizeof version)) return;
    char *end = strchrnul(version, '\n');
    if (!end[0] || !end[1]) { /* it has compiled nothing */
        log_event(EXCUSED, own_event(), TEXTS("watched"));
        return;
    }
    *end = '\0';
    log_compiling(this_job, version, NULL);
    log_timed(this_job, path, 1, 0, (pt_pause){0});
}

void prepare_tsc(compile *job) {
    /* A trace has more than the hook gives, and is left to --collect. */
    if (HAS(job, "-w", "--watch", "--generateTrace")) return;
    const char *library = setting("PASSTIME_LIBRARY=");
    const char *hook = format("%.*s" HOOK, (int)(base_name(library) - library), library);
    /* Under node's permission model, loading the hook would be an error. */
    bool is_confined = HAS(job, "--*permission") || strstr(getenv("NODE_OPTIONS") ?: "", "permission");
    if (is_confined || access(hook, R_OK) != 0 || !(path = timing_path(job))) return;
    if (setenv("PASSTIME_TSC_FILE", path, 1) != 0) return;
    this_job = job;
    before_exit = log_measures;
    job->argv = insert_arguments(job->argv, 1, TEXTS(format("--require=%s", hook)));
}
