/* Reads and extends a compiler's command line. */
#include "compiler.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>

#define MAX_RESPONSE_DEPTH 8

/* The compiler itself could not have got far without these few bytes. */
void *checked(void *memory) {
    if (!memory) abort();
    if (__lsan_ignore_object) __lsan_ignore_object(memory);
    return memory;
}

char *format(const char *pattern, ...) {
    va_list arguments;
    char *text;
    va_start(arguments, pattern);
    if (vasprintf(&text, pattern, arguments) < 0) text = NULL;
    va_end(arguments);
    return checked(text);
}

int count_words(char *const *words) {
    int count = 0;
    while (words[count]) count++;
    return count;
}

typedef struct {
    char **words;
    size_t count, capacity;
} word_list;

static void append(word_list *list, char *word) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->words = checked(realloc(list->words, list->capacity * sizeof *list->words));
    }
    list->words[list->count++] = word;
}

size_t read_head(const char *path, char *text, size_t size) {
    struct stat status;
    int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t count = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0) close(file);
    if (count < 0) count = 0;
    text[count] = '\0';
    return (size_t)count;
}

/* NULL unless it is a regular file: reading a pipe would take the text from the compiler. */
static char *read_file(const char *path) {
    struct stat status;
    int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return NULL;
    char *text = calloc((size_t)status.st_size + 1, 1);
    if (text && read(file, text, (size_t)status.st_size) < 0) text[0] = '\0';
    close(file);
    return text ? checked(text) : NULL;
}

/* Cuts the next word off `*rest`, with quotes and backslashes as GCC and clang take them. */
static char *next_word(char **rest) {
    char *in = *rest, quote = 0;
    while (isspace((unsigned char)*in)) in++;
    if (!*in) return NULL;
    char *word = in, *out = in;
    for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
        if (*in == '\\' && in[1]) *out++ = *++in;
        else if (*in == quote) quote = 0;
        else if (!quote && (*in == '"' || *in == '\'')) quote = *in;
        else *out++ = *in;
    }
    *rest = *in ? in + 1 : in;
    *out = '\0';
    return word;
}

static void expand(word_list *list, char *word, int depth) {
    char *text = word[0] == '@' && depth < MAX_RESPONSE_DEPTH ? read_file(word + 1) : NULL;
    if (!text) append(list, word);
    while (text && (word = next_word(&text))) expand(list, word, depth + 1);
}

char **expand_response_files(char **argv) {
    word_list list = {NULL, 0, 0};
    for (; *argv; argv++) expand(&list, *argv, 0);
    append(&list, NULL);
    return list.words;
}

bool matches(const char *word, const char *const *patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, word, 0) == 0) return true;
    return false;
}

char **find_word(char **words, const char *const *patterns) {
    char **found = NULL;
    for (; *words; words++)
        if (matches(*words, patterns)) found = words;
    return found;
}

const char *option_value(char **words, const char *option) {
    bool is_joined = option[strlen(option) - 1] == '=';
    char **found = find_word(words, TEXTS(is_joined ? format("%s*", option) : option));
    return !found ? NULL : is_joined ? *found + strlen(option) : found[1];
}

static bool is_operand(char **words, int index) {
    static const char *const take_a_value[] = {
        "-o", "-M[DFTQJ]", "-MMD", "-[DUI]", "-include", "-imacros", "-X*", "-dumpbase*", "-dumpdir", "-main-file-name",
        NULL,
    };
    /* To a driver, -MD is a plain flag. Only GCC's cc1 takes a file after it. */
    bool is_flag = index && matches(words[index - 1], TEXTS("-MD", "-MMD")) && !matches(words[index], TEXTS("*.d"));
    return !index || is_flag || !matches(words[index - 1], take_a_value);
}

const char *source_file(char **words) {
    static const char *const sources[] = {
        "*.[cCmMiSfFd]", "*.c[cpu]", "*.[chi][px+][px+]", "*.cppm", "*.ii", "*.mm", "*.h", "*.hh",
        "*.[fF][0-9][0-9]", "*.rs", "*.go", "*.ll", "*.bc", NULL,
    };
    const char *found = NULL;
    for (int index = 0; words[index]; index++)
        if (words[index][0] != '-' && matches(words[index], sources) && is_operand(words, index)) found = words[index];
    return found;
}

bool reads_standard_input(char **words) {
    for (int index = 0; words[index]; index++)
        if (strcmp(words[index], "-") == 0 && is_operand(words, index)) return true;
    return false;
}

char **insert_arguments(char **argv, int position, const char *const *added) {
    word_list list = {NULL, 0, 0};
    for (int index = 0; index < position; index++) append(&list, argv[index]);
    for (; *added; added++) append(&list, (char *)*added);
    for (argv += position; *argv; argv++) append(&list, *argv);
    append(&list, NULL);
    return list.words;
}
