/* lld, when it links ELF. */
#include "compiler.h"

void prepare_lld(compile *job) {
    const char *flavor = option_value(job->words, "-flavor");
    bool is_called_ld = matches(base_name(job->argv[0]), TEXTS("ld", "*-ld", "*ld.lld*"));
    if (flavor ? strcmp(flavor, "gnu") != 0 : !is_called_ld) return;
    if (HAS(job, "--version", "-version", "-[vV]", "--help")) return;
    int version = loaded_llvm_version();
    const char *output = option_value(job->words, "-o") ?: "a.out", *path;
    log_compiling(job, version ? format("%d", version) : "", output);
    if (HAS(job, "--reproduce*") || getenv("LLD_REPRODUCE")) {
        log_untimed(job, "would show");
        return;
    }
    const char *users_trace = option_value(job->words, "--time-trace=");
    if (!users_trace) users_trace = option_value(job->words, "--time-trace-file=");
    if (!users_trace && HAS(job, "--time-trace")) users_trace = format("%s.time-trace", output);
    if (!(path = timing_path(job)) || !try_with_trace(job, path, users_trace) || users_trace) return;
    job->argv = insert_arguments(job->argv, count_words(job->argv),
                                 TEXTS("--time-trace", format("--time-trace%s=%s", version == 14 ? "-file" : "", path),
                                       format("--time-trace-granularity=%s", granularity())));
}
