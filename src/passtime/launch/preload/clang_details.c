/* clang describes each span as it begins: it prints a type, or finds the lines and columns of an expression. That
 * often takes longer than the span itself, and counts as its time. So a description that names no subject
 * (readers/fold/llvm.h has those that do) is not asked for. The span stays. */
#include "llvm.h"

static const text undescribed[] = {
#define PREFIX(start) {start, sizeof(start) - 1}
    PREFIX("Evaluate"),   PREFIX("isPotentialConstantExpr"), PREFIX("Debug"),
    PREFIX("ParseClass"), PREFIX("ParseTemplate"),           PREFIX("ParseDeclarationOrFunctionDefinition"),
};

/* From LLVM 19 they return the span. */
static void *(*begin)(text name, text detail), *(*begin_lazily)(text name, text describe);

ONE_PIECE void *begin_sparingly(text name, text describe) {
    for (const text *each = undescribed; each < undescribed + sizeof undescribed / sizeof *each; each++)
        if (name.size >= each->size && name.bytes[0] == each->bytes[0] && memcmp(name.bytes, each->bytes, each->size) == 0)
            return begin(name, text_of(""));
    return begin_lazily(name, describe);
}

bool spare_details(void) {
    if (begin_lazily) return true;
    if (!(begin = SYMBOL(BEGIN)) || !(begin_lazily = SYMBOL(BEGIN_LAZILY))) return false;
    if (counts) pt_leave_out(counts, (uintptr_t)begin_sparingly);
    rebind(STAND_INS({BEGIN_LAZILY, begin_sparingly}), true);
    return true;
}
