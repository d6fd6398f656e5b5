/* The headers of a GCC compile: which file includes which, and the time that each takes.
 *
 * The C++ front end reads all the tokens first and parses them afterwards, so its header is found from the location
 * that it is at. An instantiation is charged to the header that asked for it, even if GCC puts it off until the end.
 */
#include "gcc.h"

#define EXPANSION_POINT 0 /* GCC's LRK_MACRO_EXPANSION_POINT */
#define SOURCE_FILE 0     /* the first visit */

/* GCC's lc_reason. In a line map it follows the first location, and is followed by the mark of a system header. */
enum { ENTER, LEAVE };

/* The start of GCC's cpp_callbacks. */
typedef struct {
    void *line_change;
    void (*file_change)(void *reader, const unsigned char *line_map);
    void *folder_change;
    void (*include)(void *reader, location at, const char *directive, const char *name, int is_angled, void *comments);
    void *unused[5];
    void (*read_precompiled)(void *reader, const char *path, int file, const char *header);
} callbacks;

/* One reading of a file. */
typedef struct {
    int parent;
    int64_t weight;
} visit;

/* The locations from `start` until the next stretch. */
typedef struct {
    location start;
    int visit;
} stretch;

static FILE *records;
static callbacks original;
static LIST(visit) visits;
static LIST(stretch) stretches;
static int current = SOURCE_FILE;

static callbacks *(*callbacks_of)(void *reader);
static const char *(*file_at)(void *line_table, location at);
static location (*resolve)(void *line_table, location at, int how, const void **line_map);

static ONE_PIECE void note_file_change(const unsigned char *line_map) {
    const unsigned char reason = line_map[gcc.location_bytes], is_system = line_map[gcc.location_bytes + 1];
    if (reason != ENTER && (reason != LEAVE || current == SOURCE_FILE)) return;
    read_gcc_clock();
    location start = location_at(line_map);
    if (reason == ENTER) {
        APPEND(visits, (visit){current, 0});
        current = visits.count - 1;
        write_record(records, is_system ? 'S' : 'E', file_at(*gcc.line_table, start) ?: "");
    } else {
        current = visits.items[current].parent;
        write_record(records, 'L', "");
    }
    APPEND(stretches, (stretch){start, current});
}

static void on_file_change(void *reader, const unsigned char *line_map) {
    if (line_map) note_file_change(line_map);
    if (original.file_change) original.file_change(reader, line_map);
}

static ONE_PIECE void note_include(const char *directive, const char *name, int is_angled) {
    if (strcmp(directive, "include_next") == 0) write_record(records, 'N', name);
    else write_record(records, is_angled ? '<' : '"', name);
}

static void on_include(void *reader, location at, const char *directive, const char *name, int is_angled, void *comments) {
    note_include(directive, name, is_angled);
    if (original.include) original.include(reader, at, directive, name, is_angled, comments);
}

static void on_precompiled(void *reader, const char *path, int file, const char *header) {
    write_record(records, 'P', path);
    original.read_precompiled(reader, path, file, header);
}

/* By now the front end has set its own callbacks, and has opened the source file. */
static void on_unit_start(void *event_data, void *our_data) {
    (void)event_data, (void)our_data;
    if (!*gcc.preprocessor) return;
    callbacks *own = callbacks_of(*gcc.preprocessor);
    original = *own;
    own->file_change = on_file_change;
    own->include = on_include;
    if (own->read_precompiled) own->read_precompiled = on_precompiled;
    APPEND(visits, (visit){SOURCE_FILE, 0});
    APPEND(stretches, (stretch){0, SOURCE_FILE});
}

void follow_headers(FILE *stream) {
    records = stream;
    callbacks_of = SYMBOL("_Z17cpp_get_callbacksP10cpp_reader");
    file_at = SYMBOL("linemap_get_expansion_filename");
    for (const char *const *maps = TEXTS("P9line_mapsj", "PK9line_mapsj", "PK9line_mapsm"); *maps && !resolve; maps++)
        resolve = SYMBOL(format("_Z24linemap_resolve_location%s24location_resolution_kindPPK17line_map_ordinary", *maps));
    if (counts) pt_leave_out(counts, (uintptr_t)note_file_change), pt_leave_out(counts, (uintptr_t)note_include);
    if (gcc.preprocessor && callbacks_of && file_at && resolve) on_gcc_event("PLUGIN_START_UNIT", on_unit_start);
}

static int visit_at(const void *place) {
    const void *line_map;
    location at = resolve(*gcc.line_table, location_at(place), EXPANSION_POINT, &line_map);
    at = location_at(&at);
    int low = 0, high = stretches.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(stretches.items[middle].start <= at ? &low : &high) = middle;
    }
    return stretches.items[low].visit;
}

static int visit_in_cxx(void) {
    const instantiation *level = gcc.current_instantiation();
    if (!level) return *gcc.is_past_last_line ? SOURCE_FILE : visit_at(gcc.current_location);
    while (level->outer) level = level->outer;
    return visit_at(&level->asked_at);
}

void sample_header(int64_t weight) {
    if (visits.count < 2) return;
    visits.items[current == SOURCE_FILE && gcc.current_instantiation ? visit_in_cxx() : current].weight += weight;
}

void write_header_times(void) {
    if (!visits.count) return;
    fputc('H', records);
    for (int index = SOURCE_FILE + 1; index < visits.count; index++)
        fprintf(records, " %lld", (long long)visits.items[index].weight);
    fputc('\0', records);
}
