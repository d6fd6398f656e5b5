/* Under the instruction clock, a compiler starts itself again under Valgrind. Other programs run as they are. */
#include "compiler.h"

#include <fnmatch.h>
#include <sys/auxv.h>

/* Valgrind fixes the stack's size at the start, and GCC raises its own limit to this later. */
#define LEAST_STACK_BYTES (64 << 20)
#define MOST_STACK_BYTES (1 << 30)

/* Valgrind is to read no settings, write nothing, and run nothing that the program would not. */
#define OPTIONS                                                                                              \
    "--tool=passtime", "--command-line-only=yes", "--log-fd=-1", "--vgdb=no", "--default-suppressions=no", \
        "--run-libc-freeres=no", "--run-cxx-freeres=no", "--sanity-level=0", "--fair-sched=try"

pt_counts *counts;

extern void __tsan_init(void) __attribute__((weak));

bool wants_instructions(void) { return *setting("PASSTIME_VALGRIND_TOOL="); }

int64_t process_instructions(void) { return counts ? pt_own_instructions(counts) + counts->others : -1; }

void leave_out(const char *const *symbols) {
    for (; counts && *symbols; symbols++) pt_leave_out(counts, (uintptr_t)dlsym(RTLD_DEFAULT, *symbols));
    dlerror();
}

static bool is_named_by_user(const char *name) {
    char *globs = format("%s", setting("PASSTIME_COUNT="));
    for (const char *glob; (glob = strsep(&globs, "\n"));)
        if (*glob && fnmatch(glob, name, 0) == 0) return true;
    return false;
}

bool is_worth_counting(const char *name) {
    const char *script = base_name((const char *)getauxval(AT_EXECFN) ?: "");
    return matches(name, TEXTS("python*", "as", "*-as", "ld", "*-ld", "*ld.bfd", "*ld.gold")) ||
           is_named_by_user(name) || is_named_by_user(script) || program_has_text("PASSTIME_SPOOL");
}

static bool is_this_program(const char *path, const char *executable) {
    struct stat given, own;
    return stat(path, &given) == 0 && stat(executable, &own) == 0 && given.st_dev == own.st_dev &&
           given.st_ino == own.st_ino;
}

/* Valgrind gives a program the name by which it has found it, and many programs act on their name. */
static char *name_for_valgrind(char *name, const char *executable) {
    char found[PATH_MAX];
    if (strchr(name, '/') ? is_this_program(name, executable)
                          : find_on_path(name, found) && is_this_program(found, executable))
        return name;
    char *path = (char *)getauxval(AT_EXECFN);
    return path && strcmp(base_name(path), base_name(name)) == 0 && is_this_program(path, executable) ? path : NULL;
}

static char *stack_option(void) {
    struct rlimit limit;
    rlim_t bytes = getrlimit(RLIMIT_STACK, &limit) == 0 ? limit.rlim_cur : 0;
    bytes = bytes < LEAST_STACK_BYTES ? LEAST_STACK_BYTES : bytes > MOST_STACK_BYTES ? MOST_STACK_BYTES : bytes;
    return format("--main-stacksize=%lu", (unsigned long)bytes);
}

void restart_counted(const char *executable, char **argv) {
    char *name = name_for_valgrind(argv[0], executable);
    if (!name || __lsan_ignore_object || __tsan_init) {
        log_event(NOT_COUNTED, own_event(), TEXTS(name ? "sanitized" : "renamed"));
        return;
    }
    const char *tool = setting("PASSTIME_VALGRIND_TOOL=");
    char **command = insert_arguments(argv + 1, 0, TEXTS(tool, OPTIONS, stack_option(), "--", name));
    /* The tool insists on this variable, and keeps it from the program. */
    exec_as_given(tool, command, insert_arguments(environ, 0, TEXTS(format("VALGRIND_LAUNCHER=%s", tool))));
    log_event(NOT_COUNTED, own_event(), TEXTS("no start"));
}
