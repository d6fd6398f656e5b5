/* A process's samples, in a spool file of their own. readers/spool/stack_file.py is the reader. */
#include "stacks.h"

#include <pthread.h>

#include "passtime/spool.h"

#define SLOTS (1 << 16)
#define KEPT_CALLERS 3
#define TOO_DEEP "(callers too far out)"

enum { FRAME_RECORD = 1, SAMPLE_RECORD };

/* Frames are numbered from 0 in the order of the file. */
typedef struct {
    pt_record record;
    int64_t address, file_changed_ns; /* of native code: as its file has it, and which version of the file that is */
    int32_t kind, name_size, file_size; /* the two texts follow */
    int16_t name_width, file_width;     /* the bytes of a character, or 0 for a path */
} frame_record;

typedef struct {
    pt_record record;
    int64_t weight_ns;
    open_pass pass; /* a NAMED_PASS has a frame as its key */
    int32_t line, line_frame;
    int32_t kept, added; /* it has so many outer frames of the sample before, and then those that follow */
} sample_record;

typedef struct {
    uint64_t key;
    int32_t number, seen_in; /* the latest sample that has it */
} slot;

static pt_spool file;
static bool has_failed;

static struct {
    slot slots[SLOTS];
    int32_t used_slots, frame_count, sample_count;
    int32_t stack[DEEPEST_STACK], depth;
    const struct link_map *module;
    char path[PATH_MAX];
    int64_t changed_ns;
} *known;

void forget_sample_file(void) {
    pt_close_spool(&file);
    if (known) munmap(known, sizeof *known);
    known = NULL;
    has_failed = false;
}

static bool open_file(void) {
    void *memory = mmap(NULL, sizeof *known, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;
    known = memory;
    stpcpy(stpcpy(known->path, spool), "/stacks");
    if (pt_open_spool(&file, known->path) != 0) return false;
    file.header->birth = own_birth();
    return true;
}

static void look_at_module(const struct link_map *module) {
    if (module == known->module && *module->l_name && strcmp(module->l_name, known->path) == 0) return;
    const char *name = *module->l_name ? module->l_name : "/proc/self/exe";
    struct stat status;
    char *end = known->path;
    if (!*module->l_name) {
        ssize_t size = readlink(name, end, PATH_MAX - 1);
        end[size > 0 ? size : 0] = '\0';
    } else {
        if (*name != '/' && strchr(name, '/') && getcwd(end, PATH_MAX / 2)) end = stpcpy(end + strlen(end), "/");
        stpcpy(end, strlen(name) < PATH_MAX / 2 ? name : "");
    }
    known->module = module;
    known->changed_ns = stat(name, &status) == 0 ? status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec : 0;
}

static bool write_frame(const frame *one) {
    const char *name = "", *path = "";
    size_t name_size = 0, path_size = 0;
    int name_width = 0, path_width = 0;
    bool has_module = one->kind == NATIVE_FRAME && one->module;
    if (one->kind == PYTHON_FRAME) {
        name_size = python_function(one->own, &name, &name_width);
        path_size = python_file(one->own, &path, &path_width);
    } else if (one->kind == TEXT_FRAME) {
        name_size = strlen(name = (const char *)one->own);
    } else if (has_module) {
        look_at_module(one->module);
        path_size = strlen(path = known->path);
    }
    frame_record *record = (frame_record *)pt_reserve(&file, FRAME_RECORD, sizeof *record + name_size + path_size);
    if (!record) return false;
    *record = (frame_record){record->record,
                             has_module ? (int64_t)(one->own - one->module->l_addr) : 0,
                             has_module ? known->changed_ns : 0,
                             one->kind,
                             (int32_t)name_size,
                             (int32_t)path_size,
                             (int16_t)name_width,
                             (int16_t)path_width};
    memcpy(mempcpy(record + 1, name, name_size), path, path_size);
    pt_commit(&file, &record->record);
    return true;
}

static slot *slot_of(const frame *one) {
    size_t place = (size_t)(one->key * 0x9E3779B97F4A7C15 >> 48);
    while (known->slots[place].key && known->slots[place].key != one->key) place = (place + 1) % SLOTS;
    slot *found = &known->slots[place];
    if (!found->key) {
        has_failed |= !write_frame(one);
        *found = (slot){one->key, known->frame_count++, 0};
        known->used_slots++;
    }
    return found;
}

typedef struct {
    int depth, kept; /* so many of the frames are as in the sample before */
} folding;

static void keep_frame(folding *fold, int32_t number) {
    if (fold->depth && known->stack[fold->depth - 1] == number) return;
    fold->kept += fold->kept == fold->depth && fold->depth < known->depth && known->stack[fold->depth] == number;
    known->stack[fold->depth++] = number;
}

/* Recursion is folded, so that stacks repeat. A function that is open already stays only among the last few callers
 * of one that is new, or of the innermost. Returns how many frames are as in the sample before. */
static int fold_stack(const frame_list *stack) {
    folding fold = {0, 0};
    int32_t repeats[KEPT_CALLERS];
    int repeat_count = 0;
    known->sample_count++;
    for (int index = stack->count - 1; index >= 0; index--) {
        slot *own = slot_of(&stack->frames[index]);
        if (own->seen_in == known->sample_count && index) {
            repeats[repeat_count++ % KEPT_CALLERS] = own->number;
            continue;
        }
        for (int each = repeat_count > KEPT_CALLERS ? repeat_count - KEPT_CALLERS : 0; each < repeat_count; each++)
            keep_frame(&fold, repeats[each % KEPT_CALLERS]);
        keep_frame(&fold, own->number);
        own->seen_in = known->sample_count;
        repeat_count = 0;
    }
    known->depth = fold.depth;
    return fold.kept;
}

static bool has_python(const frame_list *stack) {
    for (int index = 0; index < stack->count; index++)
        if (stack->frames[index].kind == PYTHON_FRAME) return true;
    return false;
}

static frame_list *whole_stack(stack_sample *sample) {
    /* A fault can end the unwinding before Python's frames have their places. */
    frame_list *stack = sample->python.count && !has_python(&sample->stack) ? &sample->python : &sample->stack;
    stack->count -= stack->count == DEEPEST_STACK;
    if (sample->is_cut_off || stack->count == DEEPEST_STACK - 1) add_frame(stack, text_frame(TOO_DEEP));
    return stack;
}

static void add_sample(stack_sample *sample, int64_t weight_ns) {
    if (known->used_slots > SLOTS / 2) memset(known->slots, 0, sizeof known->slots), known->used_slots = 0;
    if (sample->pass.source == NAMED_PASS) {
        frame name = text_frame((const char *)sample->pass.key);
        sample->pass.key = slot_of(&name)->number;
    }
    int line_frame = sample->python.count ? slot_of(sample->python.frames)->number : -1;
    int kept = fold_stack(whole_stack(sample)), added = known->depth - kept;
    size_t size = (size_t)added * sizeof *known->stack;
    sample_record *record = has_failed ? NULL : (void *)pt_reserve(&file, SAMPLE_RECORD, sizeof *record + size);
    if ((has_failed = !record)) return;
    *record = (sample_record){record->record, weight_ns, sample->pass, sample->line, line_frame, kept, added};
    memcpy(record + 1, known->stack + kept, size);
    pt_commit(&file, &record->record);
}

bool write_sample(stack_sample *sample, int64_t weight_ns) {
    int cancelling;
    int64_t old_size = file.size;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling); /* or opening the file could end the thread */
    if (!known && !has_failed) has_failed = !open_file();
    if (!has_failed) add_sample(sample, weight_ns);
    logged_bytes += file.size - old_size;
    pthread_setcancelstate(cancelling, NULL);
    return !has_failed;
}
