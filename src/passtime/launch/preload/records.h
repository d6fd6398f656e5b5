/* For the files that note a compiler's subjects beside its timing. A record is one letter, a text and a zero byte. */
#pragma once

#include "compiler.h"

#define SYMBOL(name) dlsym(RTLD_DEFAULT, name)

#define LIST(type)           \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }
#define APPEND(list, ...)                                                                           \
    do {                                                                                            \
        __typeof__(*(list).items) item = __VA_ARGS__;                                               \
        if (!(list).items || (list).count == (list).capacity) {                                     \
            (list).capacity = 2 * (list).capacity + 256;                                            \
            (list).items = checked(reallocarray((list).items, (list).capacity, sizeof item));       \
        }                                                                                           \
        (list).items[(list).count++] = item;                                                        \
    } while (0)

static inline void write_record(FILE *records, char letter, const char *text) {
    fputc(letter, records);
    fwrite(text, 1, strlen(text) + 1, records);
}

static inline void write_places(FILE *records, const compile *job) {
    char folder[PATH_MAX];
    write_record(records, 'D', getcwd(folder, sizeof folder) ?: "");
    write_record(records, 'M', source_file(job->words) ?: "");
}

/* clang_includes.c */

/* The flags for -cc1 that make it write its graph beside the file `timing`, or NULL. */
const char *const *flags_for_includes(const compile *job, int version, const char *timing);
/* A file for clang to write to, if this is the graph's path, or else -1. */
int open_if_includes(const char *path);
void save_includes(void);

/* clang_spans.c */

/* Call it after `spare_details`. */
void keep_headers_apart(void);

/* commands.c */

/* That of the driver which has started this compile. */
void log_compile_command(const compile *job);
void log_link_command(const char *program, char **argv);

/* copy.c */

/* Whether this process is the copy that `write_from_copy` makes. */
extern bool is_copy;
/* Lets `write` add to a file from a copy of this process, which can touch nothing else. Returns the CPU time taken. */
int64_t write_from_copy(const char *path, void (*write)(FILE *records));

/* repeat.c */

/* What `helper` writes, and the processes that it starts, are no obstacle to a repeat. */
void overlook(void (*helper)(void));
