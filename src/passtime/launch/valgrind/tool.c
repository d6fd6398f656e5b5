/* A Valgrind tool that counts each thread's instructions, for the program itself to read.
 *
 * It links to Valgrind, so passtime ships only this source: build.py builds it against the user's own.
 */
#include "pub_tool_basics.h"

#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "passtime/instructions.h"

#define NOT_FROZEN __LONG_LONG_MAX__
#define NEVER (~(Addr)0)

/* A return leaves the stack pointer this much above where it was at the function's first instruction. */
#ifdef VGA_amd64
#define RETURN_ADDRESS_BYTES 8
#else
#define RETURN_ADDRESS_BYTES 0
#endif

typedef struct {
    Long own, frozen;
    Addr thaw_at;
} thread_counts;

static pt_counts counts = {.frozen = NOT_FROZEN};
static Addr thaw_at = NEVER; /* the stack pointer with which the function that is left out will have returned */
static ThreadId running = 1;
static thread_counts *waiting; /* by thread */

static void switch_thread(ThreadId thread, ULong blocks_done) {
    (void)blocks_done;
    if (thread == running) return;
    counts.others += pt_own_instructions(&counts);
    waiting[running] = (thread_counts){counts.own, counts.frozen, thaw_at};
    running = thread;
    counts.own = waiting[thread].own;
    counts.frozen = waiting[thread].frozen;
    thaw_at = waiting[thread].thaw_at;
    counts.others -= pt_own_instructions(&counts);
}

static void start_thread(ThreadId parent, ThreadId child) {
    (void)parent;
    waiting[child] = (thread_counts){0, NOT_FROZEN, NEVER};
}

static void start_forked_child(ThreadId thread) {
    (void)thread;
    counts.own = counts.others = 0;
    if (counts.frozen != NOT_FROZEN) counts.frozen = 0;
}

static void freeze(Addr stack) {
    if (thaw_at != NEVER) return;
    counts.frozen = counts.own;
    thaw_at = stack + RETURN_ADDRESS_BYTES;
}

static void thaw(void) {
    counts.own = counts.frozen;
    counts.frozen = NOT_FROZEN;
    thaw_at = NEVER;
}

/* Valgrind wants every operand in a temporary. */
static IRExpr *value_of(IRSB *block, IRType type, IRExpr *expression) {
    IRTemp temporary = newIRTemp(block->tyenv, type);
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, expression));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *load(IRSB *block, volatile void *place) {
    return value_of(block, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, mkIRExpr_HWord((HWord)place)));
}

static IRExpr *stack_pointer(IRSB *block, const VexGuestLayout *layout) {
    return value_of(block, Ity_I64, IRExpr_Get(layout->offset_SP, Ity_I64));
}

static void add_count(IRSB *block, ULong instructions) {
    if (!instructions) return;
    IRExpr *sum = IRExpr_Binop(Iop_Add64, load(block, &counts.own), IRExpr_Const(IRConst_U64(instructions)));
    addStmtToIRSB(block, IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)&counts.own), value_of(block, Ity_I64, sum)));
}

static void add_freeze(IRSB *block, const VexGuestLayout *layout) {
    IRExpr **arguments = mkIRExprVec_1(stack_pointer(block, layout));
    addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(0, "freeze", VG_(fnptr_to_fnentry)(freeze), arguments)));
}

/* An exception or a longjmp out of the function is noticed at the next return. */
static void add_thaw(IRSB *block, const VexGuestLayout *layout) {
    IRExpr *limit = load(block, &thaw_at);
    IRDirty *call = unsafeIRDirty_0_N(0, "thaw", VG_(fnptr_to_fnentry)(thaw), mkIRExprVec_0());
    call->guard = value_of(block, Ity_I1, IRExpr_Binop(Iop_CmpLE64U, limit, stack_pointer(block, layout)));
    addStmtToIRSB(block, IRStmt_Dirty(call));
}

static Bool is_left_out(Addr address) {
    for (ULong index = 0; index < counts.left_out_count; index++)
        if (counts.left_out[index] == address) return True;
    return False;
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *given, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word, IRType host_word) {
    (void)extents, (void)host, (void)guest_word, (void)host_word;
    IRSB *block = deepCopyIRSBExceptStmts(given);
    ULong uncounted = 0;
    if (is_left_out(closure->nraddr)) add_freeze(block, layout);
    for (Int index = 0; index < given->stmts_used; index++) {
        IRStmt *statement = given->stmts[index];
        if (statement->tag == Ist_IMark) uncounted++;
        if (statement->tag == Ist_Exit) {
            add_count(block, uncounted);
            uncounted = 0;
        }
        addStmtToIRSB(block, statement);
    }
    add_count(block, uncounted);
    if (given->jumpkind == Ijk_Ret) add_thaw(block, layout);
    return block;
}

static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count) {
    (void)thread, (void)count;
    if (number == __NR_clock_gettime && (Int)arguments[0] == PT_COUNTS_CLOCK)
        *(struct vki_timespec *)arguments[1] = (struct vki_timespec){0, (long)&counts};
}

static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result) {
    (void)thread, (void)number, (void)arguments, (void)count, (void)result;
}

/* The linker sends Valgrind's reading of symbols and debug information here. Nothing needs them. For a compiler
 * the reading takes seconds, and Valgrind 3.19 gives up on the DWARF 5 that clang writes. */
ULong __wrap_vgPlain_di_notify_mmap(void) { return 0; }

/* The same for its checks of its own intermediate code, which are a tenth of the time to translate. */
void __wrap_sanityCheckIRSB(void) {}

static void start(void) {
    waiting = VG_(calloc)("passtime.threads", VG_N_THREADS, sizeof *waiting);
    /* Or else blocks would hold instructions that may not run, and the first ones of other functions. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    /* Only code from a JIT compiler looks at its registers after a fault. */
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
}

static void finish(Int status) { (void)status; }

static void describe(void) {
    VG_(details_name)("passtime");
    VG_(details_description)("an instruction clock");
    VG_(details_copyright_author)("");
    VG_(details_bug_reports_to)("passtime");
    VG_(details_avg_translation_sizeB)(200);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_start_client_code)(switch_thread);
    VG_(track_pre_thread_ll_create)(start_thread);
    VG_(atfork)(NULL, NULL, start_forked_child);
}

VG_DETERMINE_INTERFACE_VERSION(describe)
