/* lld, when it links ELF. It gets --time-trace, which only --reproduce records. */
#include "compiler.h"

#define TRACE_SUFFIX ".time-trace"
#define FIRST_TRACING_VERSION 11

/* The option that names the trace differs between versions, so lld is left to name it after the output. */
static bool is_trace(const char *path) { return matches(path, TEXTS("*" TRACE_SUFFIX)); }

static const char *users_trace(const compile *job, const char *output) {
    if (!HAS(job, "--time-trace", "-time-trace", "--time-trace=*")) return NULL;
    return option_value(job->words, "--time-trace=") ?: option_value(job->words, "--time-trace-file=")
                                                     ?: format("%s" TRACE_SUFFIX, output);
}

/* Why the flag cannot be added, or NULL. What a pipe holds is not known. */
static const char *obstacle(const compile *job, int version) {
    if (HAS(job, "--reproduce*", "-reproduce*", "--time-trace-file*", "*" TRACE_SUFFIX) || getenv("LLD_REPRODUCE"))
        return "would show";
    if (HAS(job, "@*")) return "unread flags";
    return version && version < FIRST_TRACING_VERSION ? "too old" : NULL;
}

void prepare_lld(compile *job) {
    bool has_flavor = strcmp(job->argv[1], "-flavor") == 0 && job->argv[2];
    bool is_called_ld = matches(base_name(job->argv[0]), TEXTS("ld", "*-ld", "*ld.lld*"));
    if (has_flavor ? strcmp(job->argv[2], "gnu") != 0 : !is_called_ld) return;
    /* With these emulations it is another linker, for MinGW. */
    if (HAS(job, "--version", "-version", "--help", "i386pe*", "thumb2pe", "arm64*pe")) return;
    if (HAS(job, "-[vV]") && count_words(job->words) <= 3) return;
    int version = loaded_llvm_version();
    /* Rust has a wrapper with lld's name, which would pass the flag on as if it were the user's. */
    if (!version && !program_has_text("time-trace-granularity")) return;
    const char *output = option_value(job->words, "-o") ?: "a.out";
    log_compiling(job, version ? format("%d", version) : "", output);
    trace_plan plan = {.users_trace = users_trace(job, output)};
    const char *reason = plan.users_trace ? NULL : obstacle(job, version);
    if (reason) log_untimed(job, reason);
    else plan.path = timing_path(job);
    if (plan.path && !plan.users_trace) plan.is_trace = is_trace;
    has_untraced_pool = true;
    if (expect_trace(job, plan) && plan.is_trace)
        job->argv = insert_arguments(job->argv, has_flavor ? 3 : 1,
                                     TEXTS("--time-trace", format("--time-trace-granularity=%s", granularity())));
}
