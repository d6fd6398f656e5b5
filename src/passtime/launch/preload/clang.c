/* clang. Its driver compiles a single file in its own process, and runs `clang -cc1` for anything more.
 *
 * -ftime-trace would show wherever clang records or hashes its command line. But most builds of clang call into a
 * shared library for the compile itself, so we stand in for that call, and start and write the trace around it as
 * the flag would. Only a clang that is linked as one piece gets the flag.
 */
#include "llvm.h"

#define PARSE_ARGUMENTS \
    "_ZN5clang18CompilerInvocation14CreateFromArgsERS0_N4llvm8ArrayRefIPKcEERNS_17DiagnosticsEngineES5_"
#define EXECUTE "_ZN5clang25ExecuteCompilerInvocationEPNS_16CompilerInstanceE"
#define INITIALIZE "_ZN4llvm27timeTraceProfilerInitializeEjNS_9StringRefE"

static struct {
    bool (*parse_arguments)(void *invocation, char **words, size_t count, void *diagnostics, const char *program);
    bool (*execute)(void *compiler);
} clang;
static llvm_tracing llvm;

static compile *this_job;
static const char *trace_name; /* under which clang will create the trace, unless it is the user's */
static const char *const *graph_flags; /* or NULL */
static bool can_take_entries;

static bool find_functions(void) {
    return (clang.parse_arguments = dlsym(RTLD_DEFAULT, PARSE_ARGUMENTS)) &&
           (clang.execute = dlsym(RTLD_DEFAULT, EXECUTE)) &&
           (llvm.initialize = dlsym(RTLD_DEFAULT, INITIALIZE "b") ?: dlsym(RTLD_DEFAULT, INITIALIZE)) &&
           (llvm.begin = dlsym(RTLD_DEFAULT, BEGIN)) &&
           (llvm.end = dlsym(RTLD_DEFAULT, "_ZN4llvm20timeTraceProfilerEndEv")) &&
           (llvm.write = dlsym(RTLD_DEFAULT, "_ZN4llvm22timeTraceProfilerWriteENS_9StringRefES0_")) &&
           (llvm.finish_thread = dlsym(RTLD_DEFAULT, "_ZN4llvm29timeTraceProfilerFinishThreadEv"));
}

static int version_of(const compile *job) {
    const char *resources = option_value(job->words, "-resource-dir"), *dash = strrchr(base_name(job->executable), '-');
    return (resources ? atoi(base_name(resources)) : 0) ?: loaded_llvm_version() ?: dash ? atoi(dash + 1) : 0;
}

/* Before version 16 a trace cannot be given a name. */
static const char *trace_beside_output(const compile *job) {
    char *path = format("%s", option_value(job->words, "-o") ?: ""), *dot = strrchr(base_name(path), '.');
    if (dot) *dot = '\0';
    return format("%s.json", path);
}

static bool is_trace(const char *path) { return trace_name && strcmp(base_name(path), base_name(trace_name)) == 0; }

/* `job` has the arguments of -cc1. Returns the path for a trace that is ours to turn on, or NULL. */
static ONE_PIECE const char *prepare_front_end(const compile *job, bool needs_flag) {
    graph_flags = NULL;
    if (HAS(job, "-E", "-Eonly")) return NULL;
    int version = version_of(job);
    log_compiling(job, version ? format("%d", version) : "", source_file(job->words));
    log_compile_command(job);
    trace_plan plan = {.is_trace = is_trace, .users_trace = option_value(job->words, "-ftime-trace=")};
    if (!plan.users_trace && HAS(job, "-ftime-trace")) plan.users_trace = trace_beside_output(job);
    bool records_flags = HAS(job, "-fembed-bitcode*", "-gcodeview", "*-windows-msvc*");
    /* The statistics count each look-up of a line number, those for the trace too. */
    if (!plan.users_trace && ((needs_flag && records_flags) || HAS(job, "-print-stats")))
        log_untimed(job, "would show");
    else
        plan.path = timing_path(job);
    /* A coarser trace needs the totals, which only LLVM's writer has. The trial must not pass for the trace. */
    can_take_entries = !needs_flag && plan.path && !plan.users_trace && !atoi(granularity()) && prove_layout(&llvm);
    if (!expect_trace(job, plan)) return NULL;
    if (!records_flags) graph_flags = flags_for_includes(job, version, plan.path);
    return plan.users_trace ? NULL : plan.path;
}

static bool parse_arguments(void *invocation, char **words, size_t count, void *diagnostics, const char *program) {
    this_job->words = memcpy(checked(calloc(count + 1, sizeof *words)), words, count * sizeof *words);
    trace_name = prepare_front_end(this_job, false);
    if (trace_name && spare_details()) keep_headers_apart();
    if (graph_flags) words = insert_arguments(this_job->words, 0, graph_flags), count = (size_t)count_words(words);
    return clang.parse_arguments(invocation, words, count, diagnostics, program);
}

static __attribute__((noinline)) bool execute_traced(void *compiler) {
    llvm.initialize((unsigned)atoi(granularity()), text_of("clang"), false);
    llvm.begin(text_of("ExecuteCompiler"), text_of(""));
    bool has_succeeded = clang.execute(compiler);
    llvm.end();
    if (!can_take_entries || !write_entries()) llvm.write(text_of(trace_name), text_of(""));
    llvm.finish_thread();
    log_trace();
    trace_name = NULL;
    return has_succeeded;
}

/* A tail call, so that the repeat of a crash has no frame of ours in its stack dump. */
static bool execute(void *compiler) { return trace_name ? execute_traced(compiler) : clang.execute(compiler); }

static void add_flags(compile *job) {
    const char *path = prepare_front_end(job, true);
    if (graph_flags) job->argv = insert_arguments(job->argv, 2, graph_flags);
    if (!path) return;
    bool can_name_trace = version_of(job) >= 16;
    trace_name = can_name_trace ? path : trace_beside_output(job);
    job->argv = insert_arguments(job->argv, 2,
                                 TEXTS(can_name_trace ? format("-ftime-trace=%s", path) : "-ftime-trace",
                                       format("-ftime-trace-granularity=%s", granularity())));
}

/* A driver that is asked for statistics runs -cc1 as a process, which can be given a flag that the driver never
 * sees. With -v it would say so. */
static void leave_to_front_end(const compile *job) {
    if (HAS(job, "-###", "-cc1?*", "-E", "-M", "-MM")) return;
    if (HAS(job, "-v", "--verbose", "-fproc-stat-report*") || getenv("CC_PRINT_PROC_STAT")) {
        if (HAS(job, "-c") && HAS(job, "-v", "--verbose")) log_untimed(job, "would show");
        return;
    }
    setenv("CC_PRINT_PROC_STAT", "1", 1);
    setenv("CC_PRINT_PROC_STAT_FILE", "/dev/null", 1);
}

/* Valgrind shows a processor of its own, so a driver that asks what this one is must stay outside. */
bool should_count_clang(compile *job) {
    if (starts_with(job->argv[1], "-cc1")) return true;
    if (HAS(job, "-c", "-S", "-E", "-fsyntax-only") && !HAS(job, "-###", "-m*=native")) return true;
    leave_to_front_end(job);
    return false;
}

void prepare_clang(compile *job) {
    this_job = job;
    if (counts) pt_leave_out(counts, (uintptr_t)prepare_front_end), pt_leave_out(counts, (uintptr_t)spare_details);
    bool may_stand_in = !*setting("PASSTIME_CLANG_FLAG=") && find_functions();
    if (may_stand_in && rebind(STAND_INS({EXECUTE, execute}), false) &&
        rebind(STAND_INS({PARSE_ARGUMENTS, parse_arguments}), false))
        return;
    if (strcmp(job->argv[1], "-cc1") == 0) add_flags(job);
    else leave_to_front_end(job);
}
