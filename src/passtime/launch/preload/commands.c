/* Logs the command lines of compiles and links. They stay in the spool: a profile gets only a digest of the flags.
 * The reader is readers/spool/command_lines.py. */
#include "records.h"

#define SEPARATOR '\x1f'
#define VARIABLES "PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LD_LIBRARY_PATH", "SDKROOT", "NIX_*"

static void log_words(const char *role, char **words) {
    char *text, *variables, folder[PATH_MAX];
    size_t size, variables_size;
    FILE *stream = open_memstream(&text, &size), *others = open_memstream(&variables, &variables_size);
    if (!stream || !others) return;
    fputs(words[0], stream);
    for (char **word = expand_response_files(words + 1); *word; word++) fprintf(stream, "%c%s", SEPARATOR, *word);
    for (char **each = environ; *each; each++) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*each, "="), *each);
        if (matches(name, TEXTS(VARIABLES))) fprintf(others, "%s%c", *each, SEPARATOR);
    }
    if ((fclose(stream) | fclose(others)) == 0)
        log_event(COMMAND, own_event(), TEXTS(role, text, getcwd(folder, sizeof folder) ?: "", variables));
    free(text), free(variables);
}

/* NULL if they cannot be read. */
static char **parents_words(void) {
    FILE *stream = fopen(format("/proc/%d/cmdline", getppid()), "re");
    if (!stream) return NULL;
    LIST(char *) words = {NULL, 0, 0};
    char *word = NULL;
    for (size_t size = 0; getdelim(&word, &size, '\0', stream) > 0; word = NULL, size = 0) APPEND(words, checked(word));
    free(word);
    fclose(stream);
    APPEND(words, NULL);
    return words.items[0] ? words.items : NULL;
}

void log_compile_command(const compile *job) {
    bool is_gcc = strcmp(job->tool, "gcc") == 0, is_driver = !is_gcc && !starts_with(job->given[1], "-cc1");
    char **words = is_driver ? job->given : parents_words();
    const char *driver = is_gcc ? getenv("COLLECT_GCC") : NULL;
    if (words && (!is_gcc || (driver && strcmp(driver, words[0]) == 0))) log_words("compile", words);
}

void log_link_command(const char *program, char **argv) {
    if (argv[0] && matches(program, TEXTS("ld", "*-ld", "*ld.*", "mold"))) log_words("link", argv);
    if (argv[0] && matches(program, TEXTS("ar", "*-ar", "llvm-ar-*"))) log_words("archive", argv);
}
