/* Timers for a compiler in C or C++. docs/timers.md is the manual; `passtime --include-dir` finds this file.
 *
 *     #define PASSTIME_IMPLEMENTATION   // in one source file only
 *     #include <passtime.h>
 *
 *     void liveness(void) { PASSTIME_SCOPE("liveness"); ... }
 *
 * Timers are off unless the program runs under `passtime run`, and PASSTIME_DISABLE compiles them away.
 * Any thread may call anything, but a signal handler may not. Texts are UTF-8 and are copied. The macros
 * evaluate their arguments only while timers are on. Names that end in `_` or start with `pt_` are private.
 */
#ifndef PASSTIME_H
#define PASSTIME_H

#if defined(PASSTIME_DISABLE) || !defined(__GNUC__) || !(defined(__unix__) || defined(__APPLE__))

/* It evaluates nothing, and keeps what only a timer uses from being reported as unused. */
#define PASSTIME_UNUSED_(value) (void)sizeof((void)(value), 0)
#define PASSTIME_SCOPE(name) PASSTIME_UNUSED_(name)
#define PASSTIME_SCOPE_ON(name, kind, subject) \
    (PASSTIME_UNUSED_(name), PASSTIME_UNUSED_(kind), PASSTIME_UNUSED_(subject))
#define PASSTIME_WAIT_SCOPE() (void)0
#define passtime_begin(name) PASSTIME_SCOPE(name)
#define passtime_begin_on(name, kind, subject) PASSTIME_SCOPE_ON(name, kind, subject)
#define passtime_end() (void)0
#define passtime_count(name, amount) (PASSTIME_UNUSED_(name), PASSTIME_UNUSED_(amount))
#define passtime_is_on() 0

#else

#include <stddef.h>
#include <stdint.h>

/* Times the rest of the enclosing scope as the pass `name`, which may be made at run time. In C++ a text may
 * also be anything with data() and size(). */
#define PASSTIME_SCOPE(name) PASSTIME_GUARD_(passtime_open_(passtime_text_of_(name)))

/* The same, for work on a subject, such as ("regalloc", "function", "main"). Passes inside inherit it. */
#define PASSTIME_SCOPE_ON(name, kind, subject) \
    PASSTIME_GUARD_(passtime_open_on_(passtime_text_of_(name), passtime_text_of_(kind), passtime_text_of_(subject)))

/* Marks the rest of the scope as waiting for a thread or a child process, which is not work. */
#define PASSTIME_WAIT_SCOPE() PASSTIME_GUARD_(passtime_open_wait_())

#ifdef __cplusplus
extern "C" {
#endif

/* Each begin needs a passtime_end() on the same thread, which ends that thread's innermost region. */
void passtime_begin(const char *name);
void passtime_begin_on(const char *name, const char *kind, const char *subject);
void passtime_end(void);

/* Adds to a counter. Reports sum it over threads and processes. */
void passtime_count(const char *name, int64_t amount);

/* For skipping work that only the timers need. */
int passtime_is_on(void);

typedef struct {
    const char *bytes;
    size_t size;
} passtime_text_;

typedef struct {
    void *pass; /* null if nothing was opened */
    size_t depth;
} passtime_scope_;

extern int passtime_started_;
passtime_scope_ passtime_open_(passtime_text_ name);
passtime_scope_ passtime_open_on_(passtime_text_ name, passtime_text_ kind, passtime_text_ subject);
passtime_scope_ passtime_open_wait_(void);
void passtime_close_(passtime_scope_ scope);

#ifdef __cplusplus
}

template <class Text>
inline auto passtime_text_of_(const Text &text) -> decltype(text.data(), passtime_text_()) {
    return {text.data(), static_cast<size_t>(text.size())};
}
#endif

static inline passtime_text_ passtime_text_of_(const char *string) {
    passtime_text_ text = {string, string ? __builtin_strlen(string) : 0};
    return text;
}

static inline passtime_scope_ passtime_no_scope_(void) {
    static passtime_scope_ none;
    return none;
}

static inline void passtime_leave_(const passtime_scope_ *scope) {
    if (scope->pass) passtime_close_(*scope);
}

#define PASSTIME_PASTE_(a, b) a##b##_
#define PASSTIME_VARIABLE_(number) PASSTIME_PASTE_(passtime_scope, number)
#define PASSTIME_GUARD_(open) \
    __attribute__((cleanup(passtime_leave_), unused)) const passtime_scope_ PASSTIME_VARIABLE_(__COUNTER__) = \
        passtime_started_ ? open : passtime_no_scope_()

#define PASSTIME_ENABLED_
#endif
#endif

/* Outside the guard, since the file that has the implementation may have included this one already. */
#if defined(PASSTIME_IMPLEMENTATION) && defined(PASSTIME_ENABLED_)
#include "passtime/scopes.h"
#endif
