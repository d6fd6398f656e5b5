/* What the files for single compilers share. */
#pragma once

#include "preload.h"

typedef int (*main_function)(int, char **, char **);

/* The compile that this process was started for. */
typedef struct {
    const char *tool;
    const char *executable;
    main_function main;
    char **argv;  /* as given, and as `main` will get it unless it is replaced */
    char **words; /* without the program, and with response files read in */
} compile;

/* Each turns timing on and returns, after which the compiler's `main` runs. */
void prepare_clang(compile *job);
void prepare_gcc(compile *job);
void prepare_lld(compile *job);
void prepare_rustc(compile *job);

/* compilers.c */

main_function main_for(main_function main, const char *invoked_as);
void log_compiling(const compile *job, const char *version, const char *source);
void log_untimed(const compile *job, const char *reason);
void log_timed(const compile *job, const char *path, int64_t speedup, int64_t cost_ns);
/* A new name in the spool, or NULL, with the reason logged, if this compile should not be timed. */
const char *timing_path(const compile *job);
const char *granularity(void);

/* arguments.c. A pattern is a shell glob; lists of them end with NULL. */

char **expand_response_files(char **argv);
bool matches(const char *word, const char *const *patterns);
/* The place of the last word that matches, or NULL. */
char **find_word(char **words, const char *const *patterns);
#define HAS(job, ...) (find_word((job)->words, TEXTS(__VA_ARGS__)) != NULL)
/* What follows the last `option`: the rest of the word if it ends with '=', or else the next word. */
const char *option_value(char **words, const char *option);
const char *source_file(char **words);
bool reads_a_pipe(char **words);
char **insert_arguments(char **argv, int position, const char *const *added);
int count_words(char *const *words);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* attempt.c */

typedef struct {
    int status;      /* the exit status, or -1 after a crash */
    int out, errors; /* what it wrote to each stream; one file if the streams were one */
} attempt;

enum { IN_TWIN, ATTEMPTED, NOT_ATTEMPTED };
/* Forks. The twin is to return to `main` with timing on. Its parent gets ATTEMPTED once it has ended, and can
 * then either finish in its name, or return to `main` to compile again as if nothing had happened. */
int try_in_twin(const compile *job, attempt *result);
/* Passes the twin's output on, and exits with its status. */
_Noreturn void finish_as_twin(const attempt *result);
void discard_attempt(const compile *job, const attempt *result);
/* Copies from `offset` to the end. */
bool copy_bytes(int from, off_t offset, int to);
bool save_copy(int from, off_t offset, const char *path);
/* The whole of an attempt for a tool that writes a trace. Returns true in the twin. The trace is expected at
 * `path`, or is copied there from `users_trace` if the user has asked for one. */
bool try_with_trace(const compile *job, const char *path, const char *users_trace);
