/* The `passtime` command on Linux. It saves two things from Python's start, then becomes `passtime-python`,
 * the ordinary console script that the installer puts beside it.
 *
 * - CPython ignores SIGPIPE and SIGXFSZ before any of our code runs, and forgets what they were. The command
 *   that passtime runs must inherit them. See launch/inheritance.py.
 * - pip's console scripts import `re` first, which fails if PYTHONPATH has a project's own types.py or
 *   enum.py. See import_path.py.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define SCRIPT "passtime-python"

static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool note_ignored_signals(void) {
    char mask[16];
    snprintf(mask, sizeof mask, "%x", is_ignored(SIGPIPE) << (SIGPIPE - 1) | is_ignored(SIGXFSZ) << (SIGXFSZ - 1));
    return setenv("PASSTIME_IGNORED_SIGNALS", mask, true) == 0;
}

static bool has_passtime(const char *folder) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/passtime/__main__.py", *folder ? folder : ".");
    return length < PATH_MAX && access(path, F_OK) == 0;
}

/* Python gets to see only the first folder that has passtime itself, if there is one. */
static bool hold_python_path(void) {
    const char *given = getenv("PYTHONPATH");
    if (!given || !*given) return true;
    char *rest = strdupa(given);
    if (setenv("PASSTIME_HELD_PYTHONPATH", given, true) != 0) return false;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (has_passtime(folder)) return setenv("PYTHONPATH", *folder ? folder : ".", true) == 0;
    return unsetenv("PYTHONPATH") == 0;
}

/* The script is beside this program's real file, and not beside a link to it, such as pipx makes. */
static bool find_script(char path[static PATH_MAX + sizeof SCRIPT]) {
    if (!realpath((const char *)getauxval(AT_EXECFN), path) && !realpath("/proc/self/exe", path)) return false;
    memcpy(strrchr(path, '/') + 1, SCRIPT, sizeof SCRIPT);
    return true;
}

int main(int count, char **words) {
    (void)count;
    char script[PATH_MAX + sizeof SCRIPT];
    if (!find_script(script) || !note_ignored_signals() || !hold_python_path()) {
        fprintf(stderr, "passtime: error: Python cannot be started (%s). Try `python -m passtime`.\n", strerror(errno));
        return 2;
    }
    execv(script, words);
    fprintf(stderr,
            "passtime: error: %s cannot be run (%s). Was `passtime` copied, or its Python removed? "
            "Link to it, or install it again.\n",
            script, strerror(errno));
    return 2;
}
