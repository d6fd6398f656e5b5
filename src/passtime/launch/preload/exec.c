/* Stands in for each of the C library's ways to start a program. They call each other unseen, so all are here. */
#include "preload.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/syscall.h>

bool find_on_path(const char *name, char *found) {
    const char *folders = getenv("PATH") ?: "/bin:/usr/bin";
    for (const char *end = folders; *end; folders = end + 1) {
        end = strchrnul(folders, ':');
        if ((size_t)(end - folders) + strlen(name) + 3 > PATH_MAX) continue;
        char *slash = end == folders ? stpcpy(found, ".") : mempcpy(found, folders, (size_t)(end - folders));
        strcpy(stpcpy(slash, "/"), name);
        if (access(found, X_OK) == 0) return true;
    }
    return false;
}

typedef struct {
    const char *file;
    bool searches;
    char *const *argv;
    /* For execveat, where `file` is a path through /proc: */
    const char *relative;
    int folder, flags;
    /* For posix_spawn: */
    bool spawns;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} launch;

NEXT(execve)
NEXT(execvpe)
NEXT(posix_spawn)
NEXT(posix_spawnp)
NEXT(system)
NEXT(popen)

void exec_as_given(const char *path, char **argv, char **envp) { next_execve()(path, argv, envp); }

static const char *name_of(launch how) {
    return base_name(how.relative && how.argv && how.argv[0] ? how.argv[0] : how.file);
}

static int perform(launch how, char *const *envp, bool is_opaque) {
    if (!how.spawns) {
        if (counts && is_logged_process()) log_event(REPLACED, own_event(), NULL);
        if (starts_job(false)) log_job(own_event(), how.argv, envp);
        if (is_opaque) log_event(OPAQUE, own_event(), TEXTS(name_of(how)));
        if (how.relative) return (int)syscall(SYS_execveat, how.folder, how.relative, how.argv, envp, how.flags);
        return (how.searches ? next_execvpe() : next_execve())(how.file, how.argv, envp);
    }
    pid_t unwanted, *child = how.child ?: &unwanted;
    event facts = {.parent = getpid(), .time_ns = pt_monotonic_ns(), .total_ns = -1, .instructions = -1};
    int error = (how.searches ? next_posix_spawnp() : next_posix_spawn())(child, how.file, how.actions,
                                                                          how.attributes, how.argv, envp);
    bool is_job = starts_job(true);
    if (!error && (is_opaque || is_job)) {
        char path[40];
        snprintf(path, sizeof path, "/proc/%d/stat", *child);
        facts.pid = *child;
        facts.birth = pt_birth(path);
        if (is_opaque) log_event(OPAQUE, facts, TEXTS(name_of(how)));
        if (is_job) log_job(facts, how.argv, envp);
    }
    return error;
}

static int launch_attached(launch how, char *const *envp) {
    if (!how.file) return perform(how, envp, false);
    if (!is_ours_to_attach(envp)) {
        if (spool[0]) log_event(EXCUSED, own_event(), TEXTS("inner run"));
        return perform(how, envp, false);
    }
    int saved = errno;
    bool is_on_path = how.searches && !strchr(how.file, '/');
    char found[PATH_MAX];
    const char *path = !is_on_path ? how.file : find_on_path(how.file, found) ? found : NULL;
    /* Under Valgrind the child shares no memory, and so could not say that there is no such program. */
    if (counts && how.spawns && (!path || (*path == '/' && access(path, X_OK) != 0))) return errno;
    program_kind kind = path ? inspect_program(path) : LOADS_US;
    char **entries = attached_environment(envp, kind, alloca(environment_size(envp)));
    size_t size = path && spool[0] && !wants_instructions() ? go_arguments_size(path, how.argv) : 0;
    if (size) how.argv = go_arguments(how.argv, envp, alloca(size));
    errno = saved;
    return perform(how, entries, kind == IS_STATIC || kind == IS_FOREIGN);
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[]) {
    return launch_attached((launch){.file = path, .argv = argv}, envp);
}

EXPORT int execv(const char *path, char *const argv[]) {
    return launch_attached((launch){.file = path, .argv = argv}, environ);
}

EXPORT int execvpe(const char *name, char *const argv[], char *const envp[]) {
    return launch_attached((launch){.file = name, .searches = true, .argv = argv}, envp);
}

EXPORT int execvp(const char *name, char *const argv[]) {
    return launch_attached((launch){.file = name, .searches = true, .argv = argv}, environ);
}

/* Linux has had the call for longer than the C library has had the function. */
EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags) {
    char whole[PATH_MAX];
    if (path[0] == '/' || folder == AT_FDCWD) snprintf(whole, sizeof whole, "%s", path);
    else snprintf(whole, sizeof whole, "/proc/self/fd/%d%s%s", folder, *path ? "/" : "", path);
    return launch_attached((launch){.file = whole, .argv = argv, .relative = path, .folder = folder, .flags = flags},
                           envp);
}

EXPORT int fexecve(int file, char *const argv[], char *const envp[]) {
    if (file >= 0) return execveat(file, "", argv, envp, AT_EMPTY_PATH);
    errno = EINVAL;
    return -1;
}

static int launch_list(launch how, const char *first, va_list rest, bool has_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *)) count++;
    char *const *envp = has_environment ? va_arg(counting, char *const *) : environ;
    va_end(counting);
    char *argv[count];
    for (size_t index = 0; index < count; index++) argv[index] = index ? va_arg(rest, char *) : (char *)first;
    how.argv = argv;
    return launch_attached(how, envp);
}

#define EXEC_LIST(name, does_search, has_environment)                                                      \
    EXPORT int name(const char *path, const char *first, ...) {                                            \
        va_list rest;                                                                                      \
        va_start(rest, first);                                                                             \
        int result = launch_list((launch){.file = path, .searches = does_search}, first, rest, has_environment); \
        va_end(rest);                                                                                      \
        return result;                                                                                     \
    }

EXEC_LIST(execl, false, false)
EXEC_LIST(execlp, true, false)
EXEC_LIST(execle, false, true)

EXPORT int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    return launch_attached((launch){path, false, argv, .spawns = true, child, actions, attributes}, envp);
}

EXPORT int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    return launch_attached((launch){name, true, argv, .spawns = true, child, actions, attributes}, envp);
}

/* `system` and `popen` take the program's own environment, so it is replaced for the call where it must be.
 * The replacement is never freed, since another thread may be reading it. */
typedef struct {
    char **own, **lent;
} loan;

static loan lend_environment(void) {
    int saved = errno;
    loan made = {environ, NULL};
    void *room = is_ours_to_attach(environ) && !is_attached(environ) ? malloc(environment_size(environ)) : NULL;
    if (room) environ = made.lent = attached_environment(environ, LOADS_US, room);
    errno = saved;
    return made;
}

static void end_loan(loan made) {
    if (made.lent && environ == made.lent) environ = made.own;
}

EXPORT int system(const char *command) {
    loan made = lend_environment();
    int status = next_system()(command);
    end_loan(made);
    return status;
}

EXPORT FILE *popen(const char *command, const char *mode) {
    loan made = lend_environment();
    FILE *stream = next_popen()(command, mode);
    end_loan(made);
    return stream;
}

/* For launch/preloading.py, which starts the first program. The result lasts until the next call. */
EXPORT char *const *passtime_arguments(const char *path, char *const *argv, char *const *envp) {
    static void *room;
    size_t size = go_arguments_size(path, argv);
    free(room);
    room = size ? malloc(size) : NULL;
    return room ? go_arguments(argv, envp, room) : argv;
}
