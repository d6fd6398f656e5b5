/* Native stacks, by the unwinder of libgcc and the tables that every program has for exceptions.
 *
 * The unwinder is linked into this library, so it shares no lock with the program's own. It looks for a function's
 * table through `_Unwind_Find_FDE`. Ours asks `_dl_find_object` (glibc 2.35), which is safe in a signal handler.
 * libgcc's own takes the loader's lock before GCC 12.
 */
#include "stacks.h"

#include <unwind.h>

#if __GLIBC_PREREQ(2, 35) && defined(__LP64__)

/* .eh_frame_hdr in the one encoding that linkers write. Each figure is an offset from its start. */
#define INDEX_ENCODING "\x01\x1B\x03\x3B"
typedef struct {
    char encoding[4];
    int32_t tables;
    uint32_t count;
    struct {
        int32_t function, table;
    } entries[];
} table_index;

typedef struct {
    uint32_t length, common_part;
    int32_t function; /* an offset from this field */
    uint32_t size;
} unwind_table;

typedef struct {
    void *text, *data, *function;
} table_bases;

static __typeof__(_dl_find_object) *find_object;

/* What the unwinder has last asked for, which is the frame that it reports next. */
static __thread struct {
    const struct link_map *module;
    uintptr_t function;
} latest __attribute__((tls_model("initial-exec")));

bool can_unwind(void) { return (find_object = SYMBOL("_dl_find_object")); }

const struct link_map *module_at(const void *address) {
    struct dl_find_object found;
    return find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static const unwind_table *table_before(const table_index *index, const char *address) {
    if (!index || memcmp(index->encoding, INDEX_ENCODING, sizeof index->encoding) != 0 || !index->count) return NULL;
    uint32_t low = 0, high = index->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *((const char *)index + index->entries[middle].function <= address ? &low : &high) = middle;
    }
    return (const unwind_table *)((const char *)index + index->entries[low].table);
}

const void *_Unwind_Find_FDE(void *address, table_bases *bases) {
    struct dl_find_object found;
    bool is_loaded = find_object(address, &found) == 0;
    const unwind_table *table = is_loaded ? table_before(found.dlfo_eh_frame, address) : NULL;
    uintptr_t start = table ? (uintptr_t)&table->function + (uintptr_t)(intptr_t)table->function : 0;
    if (table && (uintptr_t)address - start >= table->size) table = NULL;
    latest.module = is_loaded ? found.dlfo_link_map : NULL;
    latest.function = table ? start : is_loaded ? (uintptr_t)address : 0;
    *bases = (table_bases){NULL, NULL, (void *)start};
    return table;
}

typedef struct {
    stack_sample *sample;
    int next_python, steps;
    bool is_past_handler;
} walk;

static void add_python_frames(walk *at, uintptr_t below) {
    const frame_list *python = &at->sample->python;
    while (at->next_python < python->count && python->frames[at->next_python].place < below)
        add_frame(&at->sample->stack, python->frames[at->next_python++]);
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *state) {
    walk *at = state;
    int was_interrupted = 0;
    at->sample->is_cut_off |= ++at->steps >= DEEPEST_STACK;
    if (!_Unwind_GetIPInfo(context, &was_interrupted) || at->steps >= DEEPEST_STACK) return _URC_END_OF_STACK;
    if (!(at->is_past_handler |= was_interrupted)) return _URC_NO_REASON;
    add_python_frames(at, _Unwind_GetCFA(context));
    if (!at->sample->python.count || latest.module != interpreter)
        add_frame(&at->sample->stack, (frame){latest.function ^ (uintptr_t)latest.module << 16 ?: 1, latest.function,
                                              {latest.module}, NATIVE_FRAME});
    return _URC_NO_REASON;
}

void unwind(stack_sample *sample) {
    walk at = {.sample = sample};
    _Unwind_Backtrace(note_frame, &at);
    add_python_frames(&at, UINTPTR_MAX);
}

#else

bool can_unwind(void) { return false; }
const struct link_map *module_at(const void *address) { return (void)address, NULL; }
void unwind(stack_sample *sample) { (void)sample; }

#endif
