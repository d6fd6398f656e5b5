/* clang describes each span as it begins: it prints a type, or finds the lines and columns of an expression. That
 * often takes longer than the span itself, and counts as its time. So a description that names no subject
 * (readers/fold/llvm.h has those that do) is not asked for. The span stays. */
#include "llvm.h"

#define PREFIX(start) {start, sizeof(start) - 1}

static const text undescribed[] = {
    PREFIX("Evaluate"),   PREFIX("isPotentialConstantExpr"), PREFIX("Debug"),
    PREFIX("ParseClass"), PREFIX("ParseTemplate"),           PREFIX("ParseDeclarationOrFunctionDefinition"),
};

/* From LLVM 19 they return the span. */
static void *(*begin)(text name, text detail), *(*begin_lazily)(text name, text describe);

static bool has_prefix(text name, text prefix) {
    return name.size >= prefix.size && *name.bytes == *prefix.bytes && !memcmp(name.bytes, prefix.bytes, prefix.size);
}

ONE_PIECE void *begin_sparingly(text name, text describe) {
    for (size_t index = 0; index < sizeof undescribed / sizeof *undescribed; index++)
        if (has_prefix(name, undescribed[index])) return begin(name, text_of(""));
    return begin_lazily(name, describe);
}

ONE_PIECE bool spare_details(void) {
    if (begin_lazily) return true;
    if (!(begin = SYMBOL(BEGIN)) || !(begin_lazily = SYMBOL(BEGIN_LAZILY))) return false;
    if (counts) pt_leave_out(counts, (uintptr_t)begin_sparingly);
    rebind(STAND_INS({BEGIN_LAZILY, begin_sparingly}), true);
    return true;
}
