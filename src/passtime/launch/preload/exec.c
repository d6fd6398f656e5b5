/* Keeps the run attached when a program starts another with an environment of its own making, and takes the
 * library out of the way of programs that would complain of it. */
#include "preload.h"

#include <spawn.h>

#define MAX_SETTINGS 16

static char saved[16384];
static const char *settings[MAX_SETTINGS + 1]; /* our PASSTIME_ variables, as "NAME=value" */

/* Variables that are lists, and the item that each must hold. */
enum { PRELOAD, PYTHON_PATH, ASAN, LIST_COUNT };
static struct {
    const char *prefix, *item;
    bool goes_first;
} lists[LIST_COUNT] = {
    /* Last, so that the user's own libraries see every call before we do. */
    [PRELOAD] = {"LD_PRELOAD=", "", false},
    [PYTHON_PATH] = {"PYTHONPATH=", "", true},
    /* GCC's AddressSanitizer otherwise refuses to start after a preloaded library. */
    [ASAN] = {"ASAN_OPTIONS=", "verify_asan_link_order=0", false},
};

static const char *value_in(const char *const *entries, const char *prefix) {
    for (; entries && *entries; entries++)
        if (starts_with(*entries, prefix)) return *entries + strlen(prefix);
    return NULL;
}

/* Copies them, because programs overwrite their environment. */
void remember_settings(void) {
    char *end = saved;
    for (int count = 0, index = 0; environ[index] && count < MAX_SETTINGS; index++) {
        if (!starts_with(environ[index], "PASSTIME_") || strlen(environ[index]) >= sizeof saved - (size_t)(end - saved))
            continue;
        settings[count++] = end;
        end = stpcpy(end, environ[index]) + 1;
    }
    lists[PRELOAD].item = value_in(settings, "PASSTIME_LIBRARY=") ?: "";
    lists[PYTHON_PATH].item = value_in(settings, "PASSTIME_STARTUP=") ?: "";
}

/* Writes the entry for a list with our item in it, or without. Returns the end of what it wrote. */
static char *write_list(char *out, int list, const char *old, bool with_item) {
    const char *item = lists[list].item, *found = strstr(old, item);
    out = stpcpy(out, lists[list].prefix);
    if (!with_item && found) {
        out = mempcpy(out, old, (size_t)(found - old));
        return stpcpy(out, found + strlen(item)) + 1;
    }
    if (!with_item || (found && (found == old || !lists[list].goes_first))) return stpcpy(out, old) + 1;
    out = stpcpy(out, lists[list].goes_first ? item : old);
    if (*old) *out++ = ':';
    return stpcpy(out, lists[list].goes_first ? old : item) + 1;
}

static bool is_list(const char *entry) {
    for (int list = 0; list < LIST_COUNT; list++)
        if (starts_with(entry, lists[list].prefix)) return true;
    return false;
}

static program_kind inspect_on_path(const char *name) {
    const char *folders = getenv("PATH") ?: "/bin:/usr/bin";
    char path[strlen(folders) + strlen(name) + 3];
    for (const char *end = folders; *end; folders = end + 1) {
        end = strchrnul(folders, ':');
        char *slash = end == folders ? stpcpy(path, ".") : mempcpy(path, folders, (size_t)(end - folders));
        strcpy(stpcpy(slash, "/"), name);
        if (access(path, X_OK) == 0) return inspect_program(path);
    }
    return LOADS_US;
}

typedef struct {
    const char *file;
    bool searches;
    char *const *argv;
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

static int perform(launch how, char *const *envp, bool is_opaque) {
    if (!how.spawns) {
        if (is_opaque) log_event(OPAQUE, own_event(), TEXTS(base_name(how.file)));
        return (how.searches ? next_execvpe() : next_execve())(how.file, how.argv, envp);
    }
    pid_t unwanted, *child = how.child ?: &unwanted;
    event facts = {.parent = getpid(), .time_ns = pt_monotonic_ns(), .total_ns = -1};
    int error = (how.searches ? next_posix_spawnp() : next_posix_spawn())(child, how.file, how.actions,
                                                                          how.attributes, how.argv, envp);
    if (!error && is_opaque) {
        char path[40];
        snprintf(path, sizeof path, "/proc/%d/stat", *child);
        facts.pid = *child;
        facts.birth = pt_birth(path);
        log_event(OPAQUE, facts, TEXTS(base_name(how.file)));
    }
    return error;
}

static int launch_attached(launch how, char *const *envp) {
    const char *const *given = (const char *const *)envp;
    const char *its_spool = spool[0] ? value_in(given, "PASSTIME_SPOOL=") : NULL;
    bool is_inner_run = its_spool && strcmp(its_spool, spool) != 0;
    if (!spool[0] || is_inner_run || !lists[PRELOAD].item[0] || !how.file) return perform(how, envp, false);

    int saved_errno = errno;
    bool is_on_path = how.searches && !strchr(how.file, '/');
    program_kind kind = is_on_path ? inspect_on_path(how.file) : inspect_program(how.file);
    errno = saved_errno;
    /* Tools that bundle a program's libraries would take ours from the output of ldd. */
    bool preloads = kind != IS_FOREIGN && !value_in(given, "LD_TRACE_LOADED_OBJECTS=");

    size_t count = 0, size = 0;
    while (given && given[count]) count++;
    for (int list = 0; list < LIST_COUNT; list++)
        size += strlen(value_in(given, lists[list].prefix) ?: "") + strlen(lists[list].item) + 16;
    const char *entries[count + MAX_SETTINGS + LIST_COUNT + 1], **next = entries;
    char text[size], *end = text;
    for (size_t index = 0; index < count; index++)
        if (!is_list(given[index])) *next++ = given[index];
    for (int index = 0; !its_spool && settings[index]; index++) *next++ = settings[index];
    for (int list = 0; list < LIST_COUNT; list++) {
        *next++ = end;
        end = write_list(end, list, value_in(given, lists[list].prefix) ?: "", list != PRELOAD || preloads);
    }
    *next = NULL;
    return perform(how, (char *const *)entries, kind != LOADS_US);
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

EXPORT int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    return launch_attached((launch){path, false, argv, true, child, actions, attributes}, envp);
}

EXPORT int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    return launch_attached((launch){name, true, argv, true, child, actions, attributes}, envp);
}
