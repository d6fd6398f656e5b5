/* What the files for single compilers share. */
#pragma once

#include "preload.h"

/* For a function that is left out of the count of instructions, which knows it by its address. */
#if __has_attribute(noipa)
#define ONE_PIECE __attribute__((noipa))
#else
#define ONE_PIECE __attribute__((noinline))
#endif

typedef int (*main_function)(int, char **, char **);

/* The compile that this process was started for. */
typedef struct {
    const char *tool;
    const char *executable;
    main_function main;
    char **given;
    char **argv;    /* as `main` will get it */
    char **words;   /* without the program, and with response files read in */
    bool is_repeat; /* of a compile that crashed with timing on */
} compile;

/* Each turns timing on and returns, after which the compiler's `main` runs. */
void prepare_clang(compile *job);
void prepare_gcc(compile *job);
void prepare_ghc(compile *job);
void prepare_go(compile *job);
void prepare_lld(compile *job);
void prepare_rustc(compile *job);
void prepare_tsc(compile *job);
/* For compilers that run inside another program, each says whether these arguments are theirs. */
bool is_go_wrapper(char **argv);
bool is_tsc(char **argv);
/* Under the instruction clock, each says whether this run of it belongs under Valgrind. */
bool should_count_clang(compile *job);
bool should_count_rustc(compile *job);

/* Present under LeakSanitizer, which takes what we never free for a leak, and has a helper process. */
extern void __lsan_ignore_object(const void *memory) __attribute__((weak, visibility("default")));

/* compilers.c */

main_function main_for(main_function main, char **argv);
void log_compiling(const compile *job, const char *version, const char *source);
void log_untimed(const compile *job, const char *reason);
void log_timed(const compile *job, const char *path, int64_t speedup, int64_t cost_ns, pt_pause paused);
/* A new name in the spool, or NULL, with the reason logged, if this compile should not be timed. */
const char *timing_path(const compile *job);
const char *granularity(void);

/* subjects.c */

/* For every program, as it starts. */
void log_subjects(const char *program, char **argv);
void log_crate(char **words);

/* rustc_functions.c */

void watch_rust_functions(void);
/* `path` is the finished self-profile. */
void append_rust_functions(const char *path);

/* go_command.c */

/* The shell that wraps Go's tools, and the names that it is given. */
#define GO_SHELL "/bin/sh"
#define GO_WRAPPER "passtime-go"
#define GO_WRAPPER_OF_RUNNER "passtime-go-run"

/* counting.c */

/* For a program that is none of the compilers that have a file here. */
bool is_worth_counting(const char *name);
/* Returns only if it cannot. */
void restart_counted(const char *executable, char **argv);
/* Keeps these functions of the compiler's timers, and all that they call, out of the count of instructions. */
void leave_out(const char *const *symbols);

/* arguments.c. A pattern is a shell glob; lists of them end with NULL. */

/* Fills `text` from the start of a regular file, and ends it with a zero. Returns how much it has read. */
size_t read_head(const char *path, char *text, size_t size);
char **expand_response_files(char **argv);
bool matches(const char *word, const char *const *patterns);
/* The place of the last word that matches, or NULL. */
char **find_word(char **words, const char *const *patterns);
#define HAS(job, ...) (find_word((job)->words, TEXTS(__VA_ARGS__)) != NULL)
/* What follows the last `option`: the rest of the word if it ends with '=', or else the next word. */
const char *option_value(char **words, const char *option);
const char *source_file(char **words);
bool reads_standard_input(char **words);
char **insert_arguments(char **argv, int position, const char *const *added);
int count_words(char *const *words);
void *checked(void *memory);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* rebind.c */

typedef struct {
    const char *symbol;
    void *replacement;
} stand_in;
#define STAND_INS(...) ((const stand_in[]){__VA_ARGS__, {NULL, NULL}})

/* Sends the calls that the program makes to each symbol to its replacement. Returns a bit for each that it calls. */
unsigned rebind(const stand_in *stand_ins, bool in_libraries);
/* The major version in the name of a loaded LLVM library, or 0. */
int loaded_llvm_version(void);
/* Whether the program or one of its libraries has this among its constants. */
bool program_has_text(const char *text);

/* trace.c */

typedef struct {
    const char *path; /* in the spool */
    /* Whether a file that the compiler creates is its trace, which then goes to `path` instead. */
    bool (*is_trace)(const char *path);
    /* The trace that the user has asked for, which is copied to `path` at the end. */
    const char *users_trace;
    /* rustc's trace counts from its last look at the clock before it opens the file. LLVM's counts from a look
     * that comes straight after one at the calendar. */
    bool starts_before_opening;
} trace_plan;

/* Watches over the compiler's writing of a trace, and logs it at the exit unless that has been done.
 * Returns false if it cannot, and then the trace must not be turned on. */
bool expect_trace(const compile *job, trace_plan plan);
/* From the count of instructions. `expect_trace` does it, which is too late if the tracing has run by then. */
void leave_out_llvm_tracing(void);
/* For a trace that we write ourselves. `log_trace` tells of any failure. */
int open_trace(int flags);
void write_to_trace(int file, const char *bytes, size_t size);
void log_trace(void);
/* Makes a file in the spool. Returns whether it is whole. */
bool save_file(const char *path, const void *bytes, size_t size);

/* trace_clock.c */

/* Whether the first thread hands parts of its passes to threads that the trace does not have. */
extern bool has_untraced_pool;
/* How many times too fast the trace's clock runs. */
extern int64_t trace_speedup;
/* Stands in for clock_gettime, and notes each thread's pauses. */
int clock_noting_pauses(clockid_t clock, struct timespec *time);
/* A reading of that clock, from the start of the trace. */
int64_t trace_time_ns(void);
/* The trace counts from this thread's latest look at the clock. */
void start_trace_at_last_reading(void);
/* Lets the reader of the trace tell the pass of each sample of a stack. */
void mark_samples(void);
/* The same for its next look that follows one at the calendar, at which `on_start` is called. */
void start_trace_after_calendar(void (*on_start)(void));
typedef struct {
    int64_t clock_ns, calendar_ns;
} trace_origin;
/* Those two looks, or zeros if there were none. */
trace_origin origin_of_trace(void);
/* Returns the time that threads other than the first were queued. */
int64_t save_pauses(const char *path);

/* repeat.c */

/* Whether this process is a repeat. Call it once, before the compiler has done anything. */
bool begin_repeat(void);
/* From now on a crash of `job` is repeated without timing, if that is harmless. `clean_up` may be NULL. */
void allow_repeat(const compile *job, void (*clean_up)(void));
/* Puts our handlers of crashes in front of those that the compiler has by now. */
void catch_crashes(void);
/* Returns only if a repeat could show. */
void repeat_if_harmless(void);
/* The compiler's every opening of a file, and its every write to stderr, must pass through these. */
int note_opened(int file);
ssize_t write_to_stderr(const void *bytes, size_t size);
bool can_repeat(void);
