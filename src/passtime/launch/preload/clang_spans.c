/* Before version 19, clang keeps the spans of headers on the same stack as those of passes, and ends whichever is on
 * top. But the parser looks one token ahead, and so leaves a header inside a pass, or enters the next:
 *
 *     small.h          ========             as clang writes it:  ======================
 *     ParseTemplate       =======                                   =====
 *     big.h                     ========                                  ==
 *
 * These stand in for the calls, and tell the two kinds of end apart. A pass ends in the function in which it began,
 * whereas a header ends many calls deeper, in the lexer.
 */
#include "llvm.h"

#define END "_ZN4llvm20timeTraceProfilerEndEv"
#define HEADER "Source"
#define HEADER_RESUMED "SourceResumed" /* readers/fold/llvm.h does not count it again */
#define SAME_FRAME_BYTES 64

typedef struct {
    enum { OPEN_PASS, CUT_PASS, OPEN_HEADER } kind;
    uintptr_t frame;
    text path;
} span;

static void (*begin)(text name, text detail), (*end)(void);
static __thread LIST(span) spans;

static ONE_PIECE void on_begin(text name, text detail) {
    bool is_header = name.size == strlen(HEADER) && memcmp(name.bytes, HEADER, name.size) == 0;
    APPEND(spans, (span){is_header ? OPEN_HEADER : OPEN_PASS, (uintptr_t)__builtin_frame_address(0), detail});
    begin(name, detail);
}

static ONE_PIECE void on_begin_lazily(text name, text detail) {
    APPEND(spans, (span){OPEN_PASS, (uintptr_t)__builtin_frame_address(0), {NULL, 0}});
    begin_sparingly(name, detail);
}

static int innermost(bool is_header) {
    int index = spans.count - 1;
    while (index >= 0 && (spans.items[index].kind == OPEN_HEADER) != is_header) index--;
    return index;
}

/* The passes above a header end with it. The headers above a pass go on after it. */
static void end_span(int index) {
    span *ended = &spans.items[index], *top = &spans.items[spans.count - 1];
    if (ended->kind != CUT_PASS) {
        for (span *each = top; each >= ended; each--)
            if (each->kind != CUT_PASS) end();
        for (span *each = ended + 1; each <= top; each++)
            if (each->kind == OPEN_HEADER) begin((text){HEADER_RESUMED, strlen(HEADER_RESUMED)}, each->path);
            else each->kind = CUT_PASS;
    }
    memmove(ended, ended + 1, (size_t)(top - ended) * sizeof *ended);
    spans.count--;
}

static ONE_PIECE void on_end(void) {
    int pass = innermost(false);
    bool is_deeper = pass < 0 || (uintptr_t)__builtin_frame_address(0) + SAME_FRAME_BYTES < spans.items[pass].frame;
    int header = is_deeper ? innermost(true) : -1;
    if (header >= 0 || pass >= 0) end_span(header >= 0 ? header : pass);
    else end();
}

void keep_headers_apart(void) {
    if (begin || SYMBOL(BEGIN_APART) || !(end = SYMBOL(END))) return;
    if (!(begin = SYMBOL(BEGIN))) return;
    if (counts) {
        pt_leave_out(counts, (uintptr_t)on_begin), pt_leave_out(counts, (uintptr_t)on_begin_lazily);
        pt_leave_out(counts, (uintptr_t)on_end);
    }
    rebind(STAND_INS({BEGIN, on_begin}, {BEGIN_LAZILY, on_begin_lazily}, {END, on_end}), true);
}
