/* Gives the `go` command a -toolexec, through which go.c then runs each of its tools.
 *
 * `go` and its tools are static, or make their system calls themselves, so only the program that starts `go` can add
 * the flag. Unlike -gcflags it is no part of the keys of the build cache, and unlike GOFLAGS no child sees it.
 * This can run in the child of vfork.
 */
#include "compiler.h"

#include <elf.h>

#define FLAG "-toolexec="
#define MAX_DEFAULTS 64

/* go's own flags, as the words so far have set them. */
typedef struct {
    const char *toolexec;
    int place, count; /* of the words that set it on the command line */
    bool prints_commands;
} go_flags;

static bool is_go_command(const char *path, char *const *argv) {
    if (!argv || !argv[0] || !argv[1] || strcmp(base_name(path), "go") != 0) return false;
    /* Many projects have a script of this name. */
    char head[4096];
    size_t size = read_head(path, head, sizeof head);
    return starts_with(head, ELFMAG) && memmem(head, size, "Go\0\0", 4);
}

static bool takes_a_value(const char *flag) {
    return matches(flag, TEXTS("-[Cop]", "-*flags", "-buildmode", "-compiler", "-covermode", "-coverpkg", "-exec",
                               "-installsuffix", "-mod", "-modfile", "-overlay", "-pgo", "-pkgdir", "-tags",
                               "-toolexec"));
}

/* `go test` takes its flags after the packages too. For the other commands those end the flags. */
static void read_flags(go_flags *flags, char *const *words, int index, bool goes_on) {
    for (flags->count = 0; words[index] && !matches(words[index], TEXTS("--", "-args", "--args")); index++) {
        const char *word = words[index] + starts_with(words[index], "--");
        if (word[0] != '-' && !goes_on) return;
        bool has_value = takes_a_value(word) && words[index + 1];
        if (starts_with(word, FLAG) || (has_value && strcmp(word, "-toolexec") == 0)) {
            flags->toolexec = has_value && !strchr(word, '=') ? words[index + 1] : word + strlen(FLAG);
            flags->place = index;
            flags->count = strchr(word, '=') ? 1 : 2;
        }
        flags->prints_commands |= matches(word, TEXTS("-[nx]", "-[nx]=[1tT]*"));
        index += has_value && !strchr(word, '=');
    }
}

/* The variable, or else what `go env -w` has saved. Returns false if that does not fit. */
static bool copy_defaults(char *const *envp, char *text, size_t size) {
    const char *given = value_in(envp, "GOFLAGS=") ?: "", *file = value_in(envp, "GOENV=") ?: "";
    if (*given) return (size_t)snprintf(text, size, "%s", given) < size;
    const char *settings = value_in(envp, "XDG_CONFIG_HOME=") ?: "";
    char path[PATH_MAX];
    if (*file) snprintf(path, sizeof path, "%s", file);
    else if (*settings) snprintf(path, sizeof path, "%s/go/env", settings);
    else snprintf(path, sizeof path, "%s/.config/go/env", value_in(envp, "HOME=") ?: "");
    text[0] = '\n';
    if (read_head(path, text + 1, size - 1) == size - 2) return false;
    const char *line = strstr(text, "\nGOFLAGS="), *value = line ? line + strlen("\nGOFLAGS=") : "";
    size_t length = strcspn(value, "\n");
    memmove(text, value, length);
    text[length] = '\0';
    return true;
}

/* As go splits GOFLAGS: a quote counts only at the start of a word. Returns false if there are too many. */
static bool split(char *text, char **words) {
    int count = 0;
    while (*(text += strspn(text, " \t\r\n"))) {
        if (count == MAX_DEFAULTS) return false;
        const char *ends = *text == '"' ? "\"" : *text == '\'' ? "'" : " \t\r\n";
        words[count++] = text += *text == ends[0];
        text += strcspn(text, ends);
        if (*text) *text++ = '\0';
    }
    words[count] = NULL;
    return true;
}

static int after_folder(char *const *argv, int index) {
    if (argv[index] && matches(argv[index], TEXTS("-C", "--C")) && argv[index + 1]) return index + 2;
    return index + (argv[index] && matches(argv[index], TEXTS("-C=*", "--C=*")));
}

size_t go_arguments_size(const char *path, char *const *argv) {
    return is_go_command(path, argv) ? (size_t)(count_words(argv) + 2) * sizeof *argv + PATH_MAX : 0;
}

char *const *go_arguments(char *const *argv, char *const *envp, void *room) {
    int verb = after_folder(argv, 1), count = count_words(argv);
    if (!argv[verb] || !matches(argv[verb], TEXTS("build", "install", "run", "test", "vet"))) return argv;
    int first = after_folder(argv, verb + 1); /* -C must stay the first flag */
    char text[4096], *defaults[MAX_DEFAULTS + 1];
    if (!copy_defaults(envp, text, sizeof text) || !split(text, defaults) || access(GO_SHELL, X_OK) != 0) return argv;
    go_flags flags = {.toolexec = ""};
    read_flags(&flags, defaults, 0, true);
    read_flags(&flags, argv, first, strcmp(argv[verb], "test") == 0);
    char **words = room, *flag = (char *)(words + count + 2);
    const char *name = matches(argv[verb], TEXTS("run", "test")) ? GO_WRAPPER_OF_RUNNER : GO_WRAPPER;
    /* Without this library, the shell just runs the tool. */
    int size = snprintf(flag, PATH_MAX, FLAG GO_SHELL " -c 'exec \"$@\"' %s %s", name, flags.toolexec);
    if (flags.prints_commands || size >= PATH_MAX) return argv;
    int place = flags.count ? flags.place : first;
    memcpy(words, argv, (size_t)place * sizeof *argv);
    words[place] = flag;
    memcpy(words + place + 1, argv + place + flags.count, (size_t)(count - place - flags.count + 1) * sizeof *argv);
    return words;
}
