/* Has clang write its include graph. Unlike -H and the like, -dependency-dot tells of skipped includes and system
 * headers without changing what the user's own -MMD writes. readers/spool/clang_includes.py describes the records. */
#include "records.h"

#include <sys/mman.h>

#define GRAPH_WRITER "_ZN5clang24AttachDependencyGraphGenERNS_12PreprocessorEN4llvm9StringRefES3_"
#define NEWEST_KNOWN_CLANG 23

static const compile *this_job;
static const char *path;
static int graph = -1;

const char *const *flags_for_includes(const compile *job, int version, const char *timing) {
    static const char *flags[] = {"-dependency-dot", NULL, NULL};
    bool is_known = SYMBOL(GRAPH_WRITER) || (version && version <= NEWEST_KNOWN_CLANG);
    const char *language = option_value(job->words, "-x") ?: "";
    if (!is_known || HAS(job, "-dependency-dot") || matches(language, TEXTS("*cpp-output", "ir", "ast"))) return NULL;
    this_job = job;
    flags[1] = path = format("%s.includes", timing);
    return flags;
}

int open_if_includes(const char *opened) {
    if (!path || strcmp(opened, path) != 0) return -1;
    /* In memory, since clang dies of a file that it cannot write. */
    graph = memfd_create("includes", MFD_CLOEXEC);
    return graph >= 0 ? fcntl(graph, F_DUPFD_CLOEXEC, 0) : open("/dev/null", O_WRONLY | O_CLOEXEC);
}

static void write_values(FILE *records, char letter, const char *const *options) {
    for (char **word = this_job->words; word[0] && word[1]; word++)
        if (matches(*word, options)) write_record(records, letter, *++word);
}

void save_includes(void) {
    off_t length = graph >= 0 ? lseek(graph, 0, SEEK_CUR) : 0;
    const char *dot = length > 0 ? mmap(NULL, length, PROT_READ, MAP_PRIVATE, graph, 0) : MAP_FAILED;
    char *text;
    size_t size;
    FILE *records = dot == MAP_FAILED ? NULL : open_memstream(&text, &size);
    if (records) {
        write_places(records, this_job);
        write_record(records, 'Y', option_value(this_job->words, "-isysroot") ?: "/");
        write_values(records, 'S', TEXTS("-isystem", "-internal-isystem", "-internal-externc-isystem", "-idirafter"));
        write_values(records, 'F', TEXTS("-include"));
        write_values(records, 'P', TEXTS("-include-pch"));
        if (HAS(this_job, "-emit-pch")) write_values(records, 'O', TEXTS("-o"));
        fprintf(records, "G%.*s%c", (int)length, dot, '\0');
        if (fclose(records) == 0) save_file(path, text, size);
        free(text);
    }
    if (graph >= 0) close(graph);
    graph = -1, path = NULL;
}
