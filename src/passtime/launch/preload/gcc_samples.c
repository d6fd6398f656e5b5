/* Samples which header, template and function GCC is at. readers/spool/gcc_samples.py describes the records.
 *
 * It needs no signal. GCC reads our clock whenever a pass starts or stops, every few microseconds in the front end,
 * and at that moment its state is still that of the time that has just passed. A sample keeps only pointers, which
 * are named before GCC frees what they point to.
 */
#include "gcc.h"
#include "stacks.h"

#define HEADER_PERIOD 50000
#define SUBJECT_PERIOD 1000000
#define DEEPEST 2048
/* Naming may take this long, and a tenth of the time that was sampled. */
#define LEAST_NAMING_NS 100000000

typedef struct {
    const char *pass;
    int subject;
    int64_t weight;
} sample;

static const char *path;
static bool is_sampling;
static int64_t header_due = HEADER_PERIOD / 2, subject_due = SUBJECT_PERIOD / 2, naming_ns;
static int batches;

static LIST(subject) subjects;
static LIST(sample) samples;
static int latest_chain[DEEPEST], latest_depth;

static struct {
    FILE *stream;
    char *text;
    size_t size;
} last_records;

/* The whole periods that have ended since the last sample. */
static int64_t weight_due(int64_t *due, int64_t now, int64_t period) {
    int64_t weight = ((now - *due) / period + 1) * period;
    *due += weight;
    return weight;
}

/* Chains mostly start as the one before did, and share its subjects that far. */
static int enter(int depth, tree what, subject_kind kind) {
    const subject *known = depth < latest_depth ? &subjects.items[latest_chain[depth]] : NULL;
    if (!known || known->what != what || known->kind != kind) {
        APPEND(subjects, (subject){what, depth ? latest_chain[depth - 1] : -1, kind});
        latest_chain[depth] = subjects.count - 1;
        latest_depth = depth + 1;
    }
    return latest_chain[depth];
}

static int innermost_subject(void) {
    static const instantiation *levels[DEEPEST];
    int count = 0, found = -1;
    const instantiation *level = gcc.current_instantiation ? gcc.current_instantiation() : NULL;
    for (; level && count < DEEPEST; level = level->outer) levels[count++] = level;
    for (int depth = 0; depth < count; depth++) {
        level = levels[count - 1 - depth];
        found = enter(depth, level->what, level->arguments ? TRIED_TEMPLATE : TEMPLATE);
    }
    if (count || !*gcc.current_function) return found;
    bool is_parsing = gcc.current_instantiation && !*gcc.is_past_last_line;
    return enter(0, *gcc.current_function, is_parsing ? PARSED_FUNCTION : COMPILED_FUNCTION);
}

static void sample_subject(int64_t weight) {
    const char *pass = gcc.innermost_timer(*gcc.timers);
    if (pass) APPEND(samples, (sample){pass, innermost_subject(), weight});
}

void sample_gcc(int64_t now) {
    if (now < header_due || !is_sampling || !*gcc.timers) return;
    sample_header(weight_due(&header_due, now, HEADER_PERIOD));
    if (now >= subject_due) sample_subject(weight_due(&subject_due, now, SUBJECT_PERIOD));
}

static void write_batch(FILE *records) {
    int64_t sampled = 0;
    for (int index = 0; index < samples.count; index++) sampled += samples.items[index].weight;
    write_names(records, subjects.items, subjects.count, LEAST_NAMING_NS + sampled / 10);
    for (const sample *each = samples.items; each < samples.items + samples.count; each++)
        fprintf(records, "W%d %lld %s%c", each->subject, (long long)each->weight, each->pass, '\0');
    write_record(records, 'B', "");
}

static void name_samples(void) {
    naming_ns += write_from_copy(path, write_batch);
    batches++;
    subjects.count = samples.count = latest_depth = 0;
}

static ONE_PIECE void before_freeing(void *event_data, void *our_data) {
    (void)event_data, (void)our_data;
    if (subjects.count) off_gcc_clock(name_samples);
}

static ONE_PIECE void at_finish(void *event_data, void *our_data) {
    is_sampling = false;
    before_freeing(event_data, our_data);
}

static bool start_plugin(const compile *job) {
    if (counts) pt_leave_out(counts, (uintptr_t)before_freeing), pt_leave_out(counts, (uintptr_t)at_finish);
    /* For LTO, the first of those passes strips declarations of all that their names are made from. */
    return on_gcc_event("PLUGIN_GGC_START", before_freeing) && on_gcc_event("PLUGIN_FINISH", at_finish) &&
           (!HAS(job, "-flto*") || on_gcc_event("PLUGIN_ALL_IPA_PASSES_START", before_freeing));
}

FILE *start_records(const char *table_path, const char *obstacle) {
    path = format("%s.samples", table_path);
    last_records.stream = checked(open_memstream(&last_records.text, &last_records.size));
    if (obstacle) write_record(last_records.stream, 'X', obstacle);
    return last_records.stream;
}

static open_pass innermost_pass(void) {
    const char *name = *gcc.timers ? gcc.innermost_timer(*gcc.timers) : NULL;
    return (open_pass){name && *name ? NAMED_PASS : NO_PASS, (intptr_t)name};
}

void start_sampling(const compile *job, int version, const char *table_path) {
    const char *obstacle = NULL;
    if (version < OLDEST_KNOWN_GCC || version > NEWEST_KNOWN_GCC) obstacle = "unknown layout";
    else if (!find_gcc_state() || !find_gcc_printers() || !start_plugin(job)) obstacle = "no symbols";
    FILE *records = start_records(table_path, obstacle);
    if (!obstacle) {
        write_places(records, job);
        char **output = find_word(job->words, TEXTS("--output-pch", "--output-pch="));
        if (output && output[1]) write_record(records, 'O', output[1]);
        if (HAS(job, "-fpreprocessed")) write_record(records, 'R', "");
        follow_headers(records);
        is_sampling = true;
        ask_for_passes(innermost_pass);
    }
    dlerror();
}

void save_samples(void) {
    if (!path) return;
    write_header_times();
    fprintf(last_records.stream, "Z%d %lld%c", batches, counts ? 0 : (long long)naming_ns, '\0');
    if (fflush(last_records.stream) == 0) save_file(format("%s.end", path), last_records.text, last_records.size);
}
