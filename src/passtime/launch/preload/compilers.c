/* Tells which compiler a process is, if any. */
#include "compiler.h"

#include <sys/statvfs.h>

/* Below this a trace could fill the disk, and so break the build. */
#define MIN_FREE_BYTES (256 << 20)

static void prepare_cache(compile *job) {
    bool is_assembly = matches(source_file(job->words) ?: "", TEXTS("*.[sS]"));
    if (HAS(job, "-c", "--emit=*") && !is_assembly) log_compiling(job, base_name(job->executable), NULL);
}

static bool always(compile *job) { return job; }

typedef struct {
    const char *tool;
    void (*prepare)(compile *);
    bool (*should_count)(compile *);
    const char *names[10];
} compiler;

/* By the name of the executable itself: a link that is called `clang` may lead to ccache. */
static const compiler known[] = {
    {"clang", prepare_clang, should_count_clang, {"clang", "clang++", "clang-[0-9]*", "clang++-[0-9]*"}},
    {"gcc", prepare_gcc, always, {"cc1", "cc1plus", "cc1obj", "cc1objplus", "lto1", "f951", "d21", "go1"}},
    {"lld", prepare_lld, always, {"lld", "lld-[0-9]*", "ld.lld", "rust-lld"}},
    {"rustc", prepare_rustc, should_count_rustc, {"rustc"}},
    {"cache", prepare_cache, NULL, {"ccache", "sccache"}},
};

/* These are attached to only on a clock of time. On the other, each is a program like any other. */
typedef struct {
    compiler compiler;
    bool (*is_meant)(char **argv); /* NULL if the name is enough */
} timed_compiler;

static const timed_compiler only_timed[] = {
    {{"ghc", prepare_ghc, NULL, {"ghc", "ghc-[0-9]*", "ghc-stage[12]", "*-ghc", "*-ghc-[0-9]*"}}, NULL},
    {{"go", prepare_go, NULL, {"*"}}, is_go_wrapper},
    {{"tsc", prepare_tsc, NULL, {"node", "nodejs", "node-[0-9]*", "node[0-9]*"}}, is_tsc},
};

static const compiler *compiler_for(const char *name, char **argv) {
    for (size_t index = 0; index < sizeof known / sizeof *known; index++)
        if (matches(name, known[index].names)) return &known[index];
    for (size_t index = 0; !wants_instructions() && index < sizeof only_timed / sizeof *only_timed; index++) {
        const timed_compiler *each = &only_timed[index];
        if (matches(name, each->compiler.names) && (!each->is_meant || each->is_meant(argv))) return &each->compiler;
    }
    return NULL;
}

static compile this_compile;
static const compiler *this_compiler;

static ONE_PIECE void prepare(compile *job) {
    /* Passes that are timed would be of no use beside those that are counted. */
    if (!wants_instructions() || counts || !this_compiler->should_count) this_compiler->prepare(job);
    else if (this_compiler->should_count(job)) restart_counted(job->executable, job->given);
}

static int compiler_main(int argc, char **argv, char **envp) {
    (void)argc, (void)envp;
    int saved = errno;
    this_compile.given = this_compile.argv = argv;
    this_compile.words = expand_response_files(argv + 1);
    this_compile.is_repeat = begin_repeat();
    if (counts) pt_leave_out(counts, (uintptr_t)prepare);
    if (this_compile.words[0]) prepare(&this_compile);
    errno = saved;
    return this_compile.main(count_words(this_compile.argv), this_compile.argv, environ);
}

main_function main_for(main_function main, char **argv) {
    static char executable[PATH_MAX];
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0) return main;
    /* LLVM can be built as one program that holds all its tools. */
    const char *name = base_name(strcmp(base_name(executable), "llvm") ? executable : argv[0]);
    if ((this_compiler = compiler_for(name, argv))) {
        this_compile = (compile){.tool = this_compiler->tool, .executable = executable, .main = main};
        return compiler_main;
    }
    if (wants_instructions() && !counts && is_worth_counting(name)) restart_counted(executable, argv);
    if (starts_with(name, "python")) prepare_python(argv);
    return main;
}

void log_compiling(const compile *job, const char *version, const char *source) {
    char folder[PATH_MAX];
    log_event(COMPILING, own_event(), TEXTS(job->tool, version, getcwd(folder, sizeof folder) ?: "", source ?: ""));
}

void log_untimed(const compile *job, const char *reason) { log_event(UNTIMED, own_event(), TEXTS(job->tool, reason)); }

void log_timed(const compile *job, const char *path, int64_t speedup, int64_t cost_ns, pt_pause paused) {
    event facts = own_event();
    facts.value = speedup;
    facts.cpu_ns = cost_ns;
    facts.paused = paused;
    log_event(TIMED, facts, TEXTS(job->tool, path));
}

const char *timing_path(const compile *job) {
    struct statvfs disk;
    if (job->is_repeat)
        log_untimed(job, "repeated");
    else if (statvfs(spool, &disk) != 0 || disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES ||
             !pt_may_grow_to(MIN_FREE_BYTES))
        log_untimed(job, "no room");
    else /* Of one length, since it shifts the compiler's later addresses, and with them its instructions. */
        return format("%s/%07d-%019lld.timing", spool, getpid(), (long long)pt_monotonic_ns());
    return NULL;
}

const char *granularity(void) { return getenv("PASSTIME_GRANULARITY") ?: "0"; }
