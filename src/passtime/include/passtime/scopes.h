/* The functions that passtime.h declares, over the timer core. */
#ifndef PASSTIME_SCOPES_H
#define PASSTIME_SCOPES_H

#include "core.h"

#ifndef PASSTIME_TOOL
#define PASSTIME_TOOL "" /* which stands for the program */
#endif

#define PT_RECENT_NAMES 256

int passtime_started_;

static pt_name *pt_waiting;
static unsigned pt_first_generation;

static inline pt_text pt_text_from(passtime_text_ given) {
    pt_text text = {given.bytes ? given.bytes : "", given.size};
    return text;
}

/* A text's address finds its name without the lock. The text is compared too, as a buffer can be reused. */
static inline pt_name *pt_recent_name(int role, pt_text scope, pt_text text) {
    static __thread pt_name *recent[PT_RECENT_NAMES];
    pt_name **place = &recent[((uint64_t)(uintptr_t)text.bytes * UINT64_C(0x9E3779B97F4A7C15) >> 32) % PT_RECENT_NAMES];
    pt_name *name = *place;
    if (PT_LIKELY(name && name->role == role && pt_same_text(name->text, text) && pt_same_text(name->scope, scope)))
        return name;
    return *place = pt_intern(role, scope, text, NULL);
}

static inline passtime_scope_ pt_open_scope(pt_name *pass, pt_name *subject) {
    pt_thread *thread = pt_current();
    if (!thread || !pass) return passtime_no_scope_();
    passtime_scope_ scope = {pass, thread->depth};
    pt_region region = {pass, subject};
    pt_push(thread, region, 1);
    return scope;
}

static inline pt_name *pt_pass_named(passtime_text_ name) {
    return pt_recent_name(PT_PASS, pt_text_of(PASSTIME_TOOL), pt_text_from(name));
}

/* A forked child starts with an empty stack, so it is right to end regions that it never began. */
static PT_COLD void pt_note_extra_end(void) {
    if (PT_LOAD(pt_process.generation) == pt_first_generation) pt_note("extra end", pt_text_of(""));
}

passtime_scope_ passtime_open_(passtime_text_ name) {
    return pt_is_on() ? pt_open_scope(pt_pass_named(name), NULL) : passtime_no_scope_();
}

passtime_scope_ passtime_open_on_(passtime_text_ name, passtime_text_ kind, passtime_text_ subject) {
    if (!pt_is_on() || !subject.bytes) return passtime_open_(name);
    return pt_open_scope(pt_pass_named(name), pt_recent_name(PT_SUBJECT, pt_text_from(kind), pt_text_from(subject)));
}

passtime_scope_ passtime_open_wait_(void) { return pt_open_scope(pt_waiting, NULL); }

/* Regions that a longjmp or a missing passtime_end() left open inside the scope end with it. */
void passtime_close_(passtime_scope_ scope) {
    pt_thread *thread = pt_current();
    if (!thread) return;
    if (!PT_LIKELY(thread->depth > scope.depth && thread->frames[scope.depth].region.pass == scope.pass)) {
        pt_note_extra_end();
        return;
    }
    if (!PT_LIKELY(thread->depth == scope.depth + 1))
        pt_note("left open", thread->frames[scope.depth + 1].region.pass->text);
    pt_pop_to(thread, scope.depth);
}

void passtime_begin(const char *name) { passtime_open_(passtime_text_of_(name)); }

void passtime_begin_on(const char *name, const char *kind, const char *subject) {
    passtime_open_on_(passtime_text_of_(name), passtime_text_of_(kind), passtime_text_of_(subject));
}

void passtime_end(void) {
    pt_thread *thread = pt_current();
    if (thread && thread->depth) pt_pop_to(thread, thread->depth - 1);
    else if (thread) pt_note_extra_end();
}

void passtime_count(const char *name, int64_t amount) {
    if (pt_is_on()) pt_count(pt_recent_name(PT_COUNTER, pt_text_of(""), pt_text_from(passtime_text_of_(name))), amount);
}

int passtime_is_on(void) { return pt_is_on(); }

/* Waits outside any pass appear in no report, which makes them safe to try out. */
static inline void pt_measure_scope_cost(void) {
    int64_t least_ns = INT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        int64_t start_ns = pt_monotonic_ns();
        for (int region = 0; region < 100; region++) passtime_close_(pt_open_scope(pt_waiting, NULL));
        int64_t taken_ns = pt_monotonic_ns() - start_ns;
        if (taken_ns < least_ns) least_ns = taken_ns;
    }
    pt_set_region_cost(least_ns / 100);
}

static inline void pt_leave_out_timers(pt_counts *counts) {
    const uintptr_t timers[] = {
        (uintptr_t)passtime_open_, (uintptr_t)passtime_open_on_,  (uintptr_t)passtime_open_wait_,
        (uintptr_t)passtime_close_, (uintptr_t)passtime_begin,    (uintptr_t)passtime_begin_on,
        (uintptr_t)passtime_end,   (uintptr_t)passtime_count,
    };
    for (size_t index = 0; index < sizeof timers / sizeof *timers; index++) pt_leave_out(counts, timers[index]);
}

/* Before the program's own constructors. A set-user-ID program must not write where its caller says. */
__attribute__((constructor(101))) static void pt_start_if_profiled(void) {
    const char *folder = getenv("PASSTIME_SPOOL");
    if (!folder || !*folder || getuid() != geteuid() || getgid() != getegid()) return;
    int saved_errno = errno;
    char command[PT_MAX_PATH];
    pt_read_text("/proc/self/cmdline", command, sizeof command);
    const char *slash = strrchr(command, '/'), *program = slash ? slash + 1 : command;
    pt_start(folder, pt_text_of(*program ? program : "program"));
    pt_first_generation = pt_process.generation;
    pt_waiting = pt_intern(PT_WAIT, pt_text_of(""), pt_text_of("waiting"), NULL);
    if (pt_instructions) pt_leave_out_timers(pt_instructions);
    else if (pt_is_on()) pt_measure_scope_cost();
    passtime_started_ = pt_first_generation != 0;
    errno = saved_errno;
}

/* A thread that ends after dlclose() must not call into the library. */
__attribute__((destructor(101))) static void pt_forget_threads(void) {
    if (pt_first_generation) pthread_key_delete(pt_thread_key);
}

#endif
