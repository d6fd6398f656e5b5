/* The library that `passtime run` preloads into every process of a build.
 *
 * It logs how each process starts and ends (start.c, wait.c), stays attached through exec (exec.c), and turns
 * on the timing of the compilers that it knows (one file each). Whatever fails here, the program must run
 * as it would have. What runs in every process uses no malloc and no stdio: it can be in a signal handler or
 * in the child of vfork. Memory that is allocated inside a compiler is never freed.
 */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

/* The C library's own function, past any library of the user's that fakes the time. */
int true_clock_gettime(clockid_t clock, struct timespec *time);
#define PT_READ_CLOCK true_clock_gettime
#include "passtime/pauses.h"

#define EXPORT __attribute__((visibility("default")))
/* Defines `next_<name>()`: the function that ours stands in front of. */
#define NEXT(name)                                               \
    static __typeof__(name) *next_##name(void) {                 \
        static void *found;                                      \
        if (!found) found = dlsym(RTLD_NEXT, #name);             \
        return (__typeof__(name) *)found;                        \
    }                                                            \
    __attribute__((constructor)) static void find_##name(void) { next_##name(); }

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* log.c. The reader is readers/spool/events.py. */

typedef enum {
    STARTED = 1, /* texts: the program */
    FORKED,
    OPAQUE,      /* texts: a program that cannot load this library */
    COMPILING,   /* texts: the tool, its version (or a cache's name), the working directory, the source file */
    TIMED,       /* texts: the tool, a finished file or folder of timing; `value`: its clock's speed-up */
    UNTIMED,     /* texts: the tool, the reason */
    EXITED,      /* `value`: the exit status */
    REAPED,      /* logged by the parent; `birth`: the parent's; `value`: the wait status */
    EXCUSED,     /* texts: why some of its CPU time will not be accounted for */
    COUNTING,    /* the same program has started again, under Valgrind; `value`: the address of its counts */
    NOT_COUNTED, /* texts: why it could not */
    REPLACED,    /* a counted program is about to exec another */
    BUILDING,    /* texts: the words of a build tool, a line each; the tool */
    JOB,         /* logged by that tool, of a child. ninja: its folder; `value`: the digest of the command.
                    cargo: the child's words, its OUT_DIR, its CARGO_MANIFEST_LINKS. cmake: its words, the folder */
    WORKS_ON,    /* texts: a role in subjects.c, a name, and its package or its folder */
    COMMAND,     /* texts: a role in commands.c, the words, the folder, some variables */
} event_kind;

typedef struct {
    int64_t pid, birth, parent, time_ns;
    int64_t cpu_ns;   /* its own so far. With TIMED: the cost of the timing. */
    int64_t total_ns; /* with the children that it has waited for, or -1 */
    int64_t peak_bytes, value;
    pt_pause paused;  /* with EXITED: of its first thread; with TIMED: as the compiler's file says */
    int64_t instructions; /* of this program so far, or -1 */
} event;

/* Empty unless this process is attached to a run. */
extern char spool[PATH_MAX];
extern int64_t logged_bytes;

void remember_birth(void);
int64_t own_birth(void);
event own_event(void);
/* `texts` ends with NULL, or is NULL. Leaves errno alone. */
bool log_event(event_kind kind, event facts, const char *const *texts);
int64_t usage_ns(const struct rusage *usage);
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* start.c */

/* Set around the fork of a helper of our own. */
extern bool forks_quietly;
extern void (*before_exit)(void);

/* Whether this is the process that has logged its start, and not the child of a vfork. */
bool is_logged_process(void);

/* exec.c */

/* `found` has PATH_MAX bytes. */
bool find_on_path(const char *name, char *found);
void exec_as_given(const char *path, char **argv, char **envp);

/* go_command.c */

/* The room that `go_arguments` needs, or 0 if this program is not the `go` command. */
size_t go_arguments_size(const char *path, char *const *argv);
/* What that is to be started with. `room` is aligned for pointers. */
char *const *go_arguments(char *const *argv, char *const *envp, void *room);

/* jobs.c */

void note_build_tool(const char *program, char **argv);
/* Whether the program that this process is about to spawn, or else to exec, is a job of a build tool. */
bool starts_job(bool spawns);
void log_job(event child, char *const *argv, char *const *envp);

/* counting.c */

/* NULL unless this program runs under Valgrind. */
extern pt_counts *counts;

bool wants_instructions(void);
/* Of all threads, or -1. */
int64_t process_instructions(void);

/* wait.c */

/* Waits for a helper of our own, which is not logged. Returns its wait status, or -1. */
int reap_quietly(pid_t child);

/* elf.c */

typedef enum {
    LOADS_US,
    NEEDS_ASAN_FIRST, /* it has GCC's AddressSanitizer, which refuses to start after a preloaded library */
    IS_STATIC,
    IS_FOREIGN, /* it is for another kind of system, or set-user-ID */
} program_kind;
/* Of the program, or of its interpreter if it is a script. */
program_kind inspect_program(const char *path);

/* environment.c */

void remember_settings(void);
/* The value of a variable, or NULL. `prefix` ends with '='. */
const char *value_in(char *const *entries, const char *prefix);
/* The value that one of passtime's variables had when this program started, or "". `prefix` ends with '='. */
const char *setting(const char *prefix);
/* Whether programs that get `given` are this run's to attach to, and not those of a run inside it. */
bool is_ours_to_attach(char *const *given);
/* Whether a program that loads the library could be given `given` as it is. */
bool is_attached(char *const *given);
/* The environment for a program of this kind. `room` has `environment_size(given)` bytes, aligned for pointers. */
char **attached_environment(char *const *given, program_kind kind, void *room);
size_t environment_size(char *const *given);

/* python.c */

void prepare_python(char **argv);
