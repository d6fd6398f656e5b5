/* LLVM's tracing, as a compiler that has it in a shared library exports it. */
#pragma once

#include "records.h"

#define BEGIN "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefES0_"
#define BEGIN_LAZILY \
    "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefE" \
    "NS_12function_refIFNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEvEEE"
/* It begins a span that need not end in order. LLVM 19 has added it, for headers. */
#define BEGIN_APART "_ZN4llvm27timeTraceAsyncProfilerBeginENS_9StringRefES0_"

/* LLVM's StringRef, or a function_ref, which has the same size. */
typedef struct {
    const char *bytes;
    size_t size;
} text;

static inline text text_of(const char *string) { return (text){string, strlen(string)}; }

/* LLVM's Error. Like any class with a destructor it is returned through memory, as a C struct of this size is. */
typedef struct {
    void *words[4];
} llvm_error;

typedef struct {
    /* LLVM 19 has added the last parameter. */
    void (*initialize)(unsigned granularity, text program, bool is_verbose);
    void (*begin)(text name, text detail);
    void (*end)(void);
    llvm_error (*write)(text path, text fallback);
    /* Turns tracing off. Unlike the clean-up, it does not spend time on freeing each span. */
    void (*finish_thread)(void);
} llvm_tracing;

/* clang_details.c */

/* Returns whether `begin_sparingly` can be called. */
bool spare_details(void);
/* Stands in for BEGIN_LAZILY. */
void *begin_sparingly(text name, text describe);

/* trace_entries.c */

/* Makes a trial trace, to see whether this LLVM keeps its spans in a known way. No trace may be under way. */
bool prove_layout(const llvm_tracing *llvm);
/* Writes this thread's spans as the expected trace. If it returns false it has done nothing. */
bool write_entries(void);
