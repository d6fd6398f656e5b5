/* `--sample`: call stacks of each thread, taken in a signal handler as the thread uses CPU time.
 *
 * The handler can interrupt anything. So it calls no malloc, takes no lock of the program's or the loader's, and
 * reads the program's memory only where a fault is caught.
 */
#pragma once

#include "records.h"

#include <link.h>
#include <signal.h>

#define DEEPEST_STACK 4096

typedef enum { NATIVE_FRAME, PYTHON_FRAME, TEXT_FRAME } frame_kind;

typedef struct {
    uint64_t key;  /* alike for all frames of one function, and never 0 */
    uintptr_t own; /* the start of a native function, a code object, or a text */
    union {
        const struct link_map *module; /* NULL for code that was made at run time */
        uintptr_t place;               /* for Python, where on the C stack the frame is interpreted */
    };
    frame_kind kind;
} frame;

/* Innermost first. */
typedef struct {
    int count;
    frame frames[DEEPEST_STACK];
} frame_list;

/* Who can tell the pass later, and what to ask. A recorder goes by the start time of its file. */
enum { NO_PASS, TRACE_MARK, NAMED_PASS };
typedef struct {
    int64_t source, key;
} open_pass;

typedef struct {
    open_pass pass;
    bool is_cut_off;
    int line; /* of the innermost Python frame, or 0 */
    frame_list stack, python;
} stack_sample;

static inline void add_frame(frame_list *list, frame added) {
    if (list->count < DEEPEST_STACK) list->frames[list->count++] = added;
}

static inline frame text_frame(const char *text) { return (frame){(uintptr_t)text, (uintptr_t)text, {NULL}, TEXT_FRAME}; }

/* stack_timer.c */

void start_sampling_stacks(void);
/* The program is about to handle SIGURG itself. */
void stop_sampling_stacks(void);
/* `ask` is called in the handler, and gives NO_PASS if it knows of none. */
void ask_for_passes(open_pass (*ask)(void));

/* stack_signals.c */

extern bool has_sampling_signal;

/* Returns false if the program has its own use for SIGURG. */
bool take_sampling_signal(void (*handler)(int, siginfo_t *, void *));
/* For all that the threads share. The sampling signal must be blocked. */
void lock_sampler(void);
void unlock_sampler(void);
/* For the handler. A fault ends `read` and nothing else. */
void read_with_care(void (*read)(stack_sample *), stack_sample *sample);
void forget_other_threads(void);

/* stack_masks.c */

/* For the calling thread, as are the others. `was_blocked` is what its creator believed of the signal. */
void let_samples_in(void *stack, size_t size, bool was_blocked);
bool blocks_sampling_signal(void);
/* Returns false if the stack is in use. */
bool give_stack_back(void);
/* These block the sampling signal too. */
void block_signals(sigset_t *old);
void restore_signals(sigset_t *old);

/* stack_native.c */

bool can_unwind(void);
const struct link_map *module_at(const void *address);
/* Fills `stack`, with the frames of `python` in place of the interpreter's own. */
void unwind(stack_sample *sample);

/* stack_python.c */

/* NULL unless this is a Python whose frames can be read. */
extern const struct link_map *interpreter;

void find_python(void);
/* Fills `python` and `line`. */
void read_python_frames(stack_sample *sample);
/* Both return the size in bytes, and give the bytes of a character. */
size_t python_function(uintptr_t code, const char **text, int *width);
size_t python_file(uintptr_t code, const char **text, int *width);

/* stack_file.c. Call these under the lock. */

/* Returns false once nothing more can be written. */
bool write_sample(stack_sample *sample, int64_t weight_ns);
void forget_sample_file(void);
