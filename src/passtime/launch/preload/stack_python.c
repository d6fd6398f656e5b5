/* The frames of CPython 3.11 to 3.14, read where the thread was interrupted.
 *
 * Python has no call for this that is safe in a signal handler. Asking from another thread would see only the
 * places at which a thread gives up the GIL. So the offsets are those of each version's headers, for 64 bits.
 */
#include "stacks.h"

#define FIRST_MINOR 11
#define LONGEST_NAME 4096

/* These are alike in all the versions. */
enum { OBJECT_TYPE = 8, OBJECT_SIZE = 16, TYPE_BASIC_SIZE = 32, TEXT_STATE = 32, CODE_FILE = 112, CODE_NAME = 128 };
enum { FRAME_INSTRUCTION = 56, OWNED_BY_C = 3, C_FRAME_CURRENT_3_11 = 8, C_FRAME_PREVIOUS_3_11 = 16 };

typedef struct {
    int thread_frame; /* before 3.13, of the _PyCFrame that has the frame */
    int frame_code, frame_previous, frame_owner;
    int ascii_text, other_text;
} python_layout;

static const python_layout layouts[] = {
    {56, 32, 48, 68, 48, 72}, /* 3.11 has `is_entry` in place of frames that C owns */
    {56, 0, 8, 70, 40, 56},
    {72, 0, 8, 70, 40, 56},
    {72, 0, 8, 74, 40, 56},
};

const struct link_map *interpreter;

static python_layout layout;
static unsigned long minor;
static uintptr_t code_type, text_type;
static uintptr_t (*thread_state)(void);
static int (*line_at)(uintptr_t code, int offset);

static uintptr_t word(uintptr_t object, int offset) { return *(const uintptr_t *)(object + (uintptr_t)offset); }

void find_python(void) {
    const unsigned long *version = SYMBOL("Py_Version");
    minor = version && *version >> 24 == 3 ? *version >> 16 & 0xFF : 0;
    if (minor < FIRST_MINOR || minor - FIRST_MINOR >= sizeof layouts / sizeof *layouts) return;
    layout = layouts[minor - FIRST_MINOR];
    code_type = (uintptr_t)SYMBOL("PyCode_Type");
    text_type = (uintptr_t)SYMBOL("PyUnicode_Type");
    thread_state = SYMBOL("PyGILState_GetThisThreadState");
    line_at = SYMBOL("PyCode_Addr2Line");
    /* A build without the GIL has larger objects. */
    if (code_type && thread_state && line_at && word(code_type, OBJECT_TYPE) == (uintptr_t)SYMBOL("PyType_Type"))
        interpreter = module_at(line_at);
}

static size_t text_of(uintptr_t object, const char **text, int *width) {
    enum { COMPACT = 1 << 5, ASCII = 1 << 6 };
    unsigned state = *(const unsigned *)(object + TEXT_STATE);
    *width = (int)(state >> 2 & 7);
    *text = (const char *)object + (state & ASCII ? layout.ascii_text : layout.other_text);
    size_t length = word(object, OBJECT_SIZE);
    return word(object, OBJECT_TYPE) == text_type && state & COMPACT && length <= LONGEST_NAME ? length * *width : 0;
}

size_t python_function(uintptr_t code, const char **text, int *width) {
    return text_of(word(code, CODE_NAME), text, width);
}

size_t python_file(uintptr_t code, const char **text, int *width) {
    return text_of(word(code, CODE_FILE), text, width);
}

static uint64_t hashed(uint64_t hash, const char *text, size_t size) {
    for (size_t at = 0; at < size; at++) hash = (hash ^ (unsigned char)text[at]) * 0x100000001B3;
    return hash;
}

/* The address of a code object is soon that of another. */
static uint64_t key_of(uintptr_t code) {
    const char *name, *file;
    int width;
    size_t name_size = python_function(code, &name, &width), file_size = python_file(code, &file, &width);
    return name_size ? hashed(hashed(0xCBF29CE484222325, name, name_size), file, file_size) : 0;
}

static int line_of(uintptr_t code, uintptr_t instruction) {
    uintptr_t offset = instruction - (code + word(code_type, TYPE_BASIC_SIZE));
    return line_at(code, offset < 2 * word(code, OBJECT_SIZE) ? (int)offset : -1);
}

static void add_python_frame(stack_sample *sample, uintptr_t at) {
    uintptr_t code = word(at, layout.frame_code) & ~(uintptr_t)3; /* 3.14 tags its references */
    uint64_t key = code && word(code, OBJECT_TYPE) == code_type ? key_of(code) : 0;
    if (key && !sample->python.count) sample->line = line_of(code, word(at, FRAME_INSTRUCTION));
    if (key) add_frame(&sample->python, (frame){key, code, {.place = UINTPTR_MAX - 1}, PYTHON_FRAME});
}

void read_python_frames(stack_sample *sample) {
    uintptr_t thread = thread_state(), c_frame = thread ? word(thread, layout.thread_frame) : 0, at = c_frame;
    if (c_frame && minor < 13) at = word(c_frame, minor == 11 ? C_FRAME_CURRENT_3_11 : 0);
    int placed = 0;
    for (int steps = 0; at && steps < DEEPEST_STACK; steps++, at = word(at, layout.frame_previous)) {
        char owner = *(const char *)(at + (uintptr_t)layout.frame_owner);
        bool is_entry = minor == 11 ? owner : owner >= OWNED_BY_C;
        if (minor == 11 || !is_entry) add_python_frame(sample, at);
        /* One call of the interpreter runs the frames up to here, and has that structure on the C stack. */
        while (is_entry && placed < sample->python.count)
            sample->python.frames[placed++].place = minor == 11 ? c_frame : at;
        if (is_entry && minor == 11) c_frame = word(c_frame, C_FRAME_PREVIOUS_3_11);
    }
}
