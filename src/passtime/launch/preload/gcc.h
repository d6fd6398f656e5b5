/* What the files for GCC share. GCC exports its state for plug-ins, and these are the parts that we read. */
#pragma once

#include "records.h"

/* The versions whose layouts were checked against their own headers. */
#define OLDEST_KNOWN_GCC 12
#define NEWEST_KNOWN_GCC 16

/* GCC's location_t has 32 bits until version 15, and then 64. Either is passed in one register. */
typedef uint64_t location;
typedef const struct tree_node *tree;

/* GCC's tinst_level. */
typedef struct instantiation {
    const struct instantiation *outer;
    tree what;
    tree arguments; /* not NULL while they are only being tried on the template `what` */
    const void *of_modules[2];
    location asked_at;
} instantiation;

/* gcc.c */

/* Lets the sampler look at GCC, as each of GCC's own timers does. */
void read_gcc_clock(void);
/* Does work of our own, which no pass is charged for. */
void off_gcc_clock(void (*work)(void));

/* gcc_state.c */

typedef struct {
    size_t location_bytes;
    const void *current_location;
    const tree *current_function;
    void *const *timers, *const *line_table, *const *preprocessor;
    const char *(*innermost_timer)(void *timers);
    /* These two are NULL unless the language is C++. */
    const instantiation *(*current_instantiation)(void);
    const int *is_past_last_line;
} gcc_state;

extern gcc_state gcc;

/* Returns whether it has found all that a compiler of any language has. */
bool find_gcc_state(void);
location location_at(const void *place);
/* `event` is GCC's name for it. Returns false if this GCC lacks it. */
bool on_gcc_event(const char *event, void (*callback)(void *, void *));
/* Whether this piece of stderr is the crash report's remark on plug-ins, and only we have given cause for it. */
bool take_if_about_plugins(const char *piece, size_t size);

/* gcc_headers.c */

/* From now on it writes each #include, and each entry to a header and exit from it, to `records`. */
void follow_headers(FILE *records);
void sample_header(int64_t weight);
void write_header_times(void);

/* gcc_names.c */

typedef enum { TEMPLATE, TRIED_TEMPLATE, PARSED_FUNCTION, COMPILED_FUNCTION } subject_kind;

typedef struct {
    tree what;
    int parent; /* or -1 */
    subject_kind kind;
} subject;

bool find_gcc_printers(void);
/* Only for a copy of the process. It names them with less detail after `allowed_ns` of CPU time. */
void write_names(FILE *records, const subject *subjects, int count, int64_t allowed_ns);

/* gcc_samples.c */

/* The records go to a file beside `table_path`. `obstacle` is why there will be no samples, or NULL. */
FILE *start_records(const char *table_path, const char *obstacle);
/* `version` is 0 if it is not known. */
void start_sampling(const compile *job, int version, const char *table_path);
/* `now` counts nanoseconds or instructions. */
void sample_gcc(int64_t now);
void save_samples(void);
