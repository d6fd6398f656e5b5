/* Has CPython run recorder/startup/sitecustomize.py, with no change to the environment that a build could see. */
#include "compiler.h"

#define PATH_VARIABLE "PYTHONPATH"
#define RUN_STARTUP                                                                                    \
    "(lambda path: exec(__import__('_frozen_importlib_external').SourceFileLoader('', path).get_code(''), " \
    "{'__name__': '', '__file__': path}))(__import__('os').environ['PASSTIME_STARTUP'] + '/sitecustomize.py')"

static bool has_audit_hook;

static const char *startup_folder(void) { return setting("PASSTIME_STARTUP="); }

/* Whether the code at `address` is in the program or library that is the interpreter. */
static bool is_in_interpreter(const void *address) {
    Dl_info caller, interpreter;
    if (!dladdr(address, &caller)) return false;
    void *library = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void *function = dlsym(library ?: RTLD_DEFAULT, "Py_Initialize");
    if (library) dlclose(library);
    dlerror();
    return function && dladdr(function, &interpreter) && interpreter.dli_fbase == caller.dli_fbase;
}

/* Only the interpreter's own question for its path gets another answer. `os.environ` does not come this way.
 * The C library's function is not called: allocators ask before it could be looked up. */
EXPORT char *getenv(const char *name) {
    char *value = NULL;
    for (char **entry = environ; *name && entry && *entry && !value; entry++) {
        size_t size = 0;
        while (name[size] && name[size] == (*entry)[size]) size++;
        if (!name[size] && (*entry)[size] == '=') value = *entry + size + 1;
    }
    if (counts && !value && strcmp(name, "PYTHONHASHSEED") == 0) return "0"; /* or no count would repeat */
    if (!spool[0] || has_audit_hook || strcmp(name, PATH_VARIABLE) != 0 || !*startup_folder()) return value;
    int saved = errno;
    if (is_in_interpreter(__builtin_return_address(0)))
        value = value && *value ? format("%s:%s", startup_folder(), value) : (char *)startup_folder();
    errno = saved;
    return value;
}

/* Whether -E, -I or -S is among the interpreter's own options. With those it runs no `sitecustomize` of ours. */
static bool ignores_startup(char **argv) {
    for (argv++; *argv && (*argv)[0] == '-' && (*argv)[1] && strcmp(*argv, "--") != 0; argv++) {
        if ((*argv)[1] == '-') continue;
        const char *letter = strpbrk(*argv, "EISWXcm");
        if (!letter) continue;
        if (*letter != 'W' && *letter != 'X') return *letter != 'c' && *letter != 'm';
        if (!letter[1] && argv[1]) argv++;
    }
    return false;
}

static int on_audit_event(const char *event, void *arguments, void *run_code) {
    static bool has_started;
    (void)arguments;
    if (has_started || !starts_with(event, "cpython.run_")) return 0;
    has_started = true;
    if (getenv("PASSTIME_STARTUP")) ((int (*)(const char *, void *))run_code)(RUN_STARTUP, NULL);
    return 0;
}

/* An audit hook is told when the main script is about to run. It slows every audited call a little and cannot
 * be removed, so it is the second choice. */
void prepare_python(char **argv) {
    if (!ignores_startup(argv) || !*startup_folder()) return;
    int (*add_hook)(int (*)(const char *, void *, void *), void *) = dlsym(RTLD_DEFAULT, "PySys_AddAuditHook");
    void *run_code = dlsym(RTLD_DEFAULT, "PyRun_SimpleStringFlags");
    has_audit_hook = add_hook && run_code && add_hook(on_audit_event, run_code) == 0;
    dlerror();
}
