/* Asks GCC for the names of templates and functions. Printing a name can change GCC's state, so this runs in a copy
 * of the process. It can also crash, or never end: a type of 40 levels can have a name of 2^40 letters. */
#include "gcc.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#define LONGEST_NAME 4000
#define TICK_US 10000
#define TEXT_OF_IDENTIFIER 3 /* which word of it points to its text */

/* GCC's TFF_ flags. */
enum { TEMPLATE_NAME_ONLY = 1 << 8, UNQUALIFIED = 1 << 11 };

static struct {
    const char *(*code_name)(int code);
    const char *(*plain_name)(tree declaration, int verbosity);
    tree (*symbol_of)(tree declaration);
    tree (*identifier)(const char *text);
    /* These two are NULL unless the language is C++. */
    const char *(*declaration_name)(tree declaration, int verbosity, bool translate);
    const char *(*type_name)(tree type, int flags);
} print;

static sigjmp_buf give_up;
static volatile sig_atomic_t ticks, deadline = INT_MAX;

bool find_gcc_printers(void) {
    print.declaration_name = SYMBOL("_Z14lang_decl_nameP9tree_nodeib");
    print.type_name = SYMBOL("_Z14type_as_stringP9tree_nodei");
    return (print.code_name = SYMBOL("_Z18get_tree_code_name9tree_code")) &&
           (print.plain_name = SYMBOL("_Z23lhd_decl_printable_nameP9tree_nodei")) &&
           (print.symbol_of = SYMBOL("_Z19decl_assembler_nameP9tree_node")) &&
           (print.identifier = SYMBOL("_Z14get_identifierPKc")) &&
           (!gcc.current_instantiation || (print.declaration_name && print.type_name));
}

static void on_signal(int number) {
    if (number == SIGVTALRM && ++ticks < deadline) return;
    if (deadline == INT_MAX) _exit(1);
    siglongjmp(give_up, 1); // NOLINT(bugprone-signal-handler,cert-sig30-c): the copy has nothing to lose
}

static void catch_faults(void) {
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART};
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGVTALRM};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) sigaction(numbers[index], &action, NULL);
    sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
    struct timeval tick = {0, counts ? 20 * TICK_US : TICK_US};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

static const char *text_of(tree identifier) { return ((const char *const *)identifier)[TEXT_OF_IDENTIFIER]; }

/* Every tree starts with its code. */
static bool is_kind_of(tree node, const char *ending) {
    const char *name = print.code_name(*(const uint16_t *)node), *last = strrchr(name, '_');
    return last && strcmp(last, ending) == 0;
}

static const char *full_name(const subject *each) {
    if (is_kind_of(each->what, "_type")) return print.type_name(each->what, 0);
    if (!is_kind_of(each->what, "_decl")) return NULL;
    if (each->kind != COMPILED_FUNCTION) return print.declaration_name(each->what, 1, false);
    return strcmp(text_of(print.identifier("main")), "main") == 0 ? text_of(print.symbol_of(each->what)) : NULL;
}

static const char *short_name(const subject *each) {
    if (is_kind_of(each->what, "_type")) return print.type_name(each->what, TEMPLATE_NAME_ONLY | UNQUALIFIED);
    return is_kind_of(each->what, "_decl") ? print.plain_name(each->what, 0) : NULL;
}

static const char *attempt(const char *(*name_of)(const subject *), const subject *each) {
    const char *volatile name = NULL;
    if (!sigsetjmp(give_up, false)) {
        deadline = ticks + 2;
        const char *text = name_of(each);
        name = text && strnlen(text, LONGEST_NAME) < LONGEST_NAME ? text : NULL;
    }
    deadline = INT_MAX;
    return name;
}

void write_names(FILE *records, const subject *subjects, int count, int64_t allowed_ns) {
    catch_faults();
    for (const subject *each = subjects; each < subjects + count; each++) {
        bool is_template = each->kind == TEMPLATE || each->kind == TRIED_TEMPLATE;
        const char *name = ticks * 1000LL * TICK_US < allowed_ns ? attempt(full_name, each) : NULL;
        bool lacks_arguments = is_template && (!name || each->kind == TRIED_TEMPLATE);
        if (!name) name = attempt(short_name, each);
        fprintf(records, "%c%d %s%s%c", is_template ? 'T' : 'F', each->parent, name ?: "(unnamed)",
                name && lacks_arguments ? "<...>" : "", '\0');
    }
}
