/* The environment that each new program gets: with this library, unless the program would complain of it. */
#include "preload.h"

#define MAX_SETTINGS 24
#define PRELOAD "LD_PRELOAD="
#define ASAN "ASAN_OPTIONS="
#define ASAN_OPTION "verify_asan_link_order=0"
/* Holds the user's own entry for ASAN_OPTIONS, or nothing, until the sanitizer has read ours. */
#define USERS_ASAN "PASSTIME_USERS_ASAN="

static char saved[16384];
static const char *settings[MAX_SETTINGS + 1]; /* our PASSTIME_ variables, as "NAME=value" */

static char **entry_in(char *const *entries, const char *prefix) {
    for (; entries && *entries; entries++)
        if (starts_with(*entries, prefix)) return (char **)entries;
    return NULL;
}

const char *value_in(char *const *entries, const char *prefix) {
    char **entry = entry_in(entries, prefix);
    return entry ? *entry + strlen(prefix) : NULL;
}

static void remove_entry(char **entry) {
    for (; entry && *entry; entry++) entry[0] = entry[1];
}

/* The sanitizer starts before any library's constructor. */
static void restore_asan_options(void) {
    char *users = (char *)value_in(environ, USERS_ASAN);
    if (!users) return;
    remove_entry(entry_in(environ, USERS_ASAN));
    char **ours = entry_in(environ, ASAN);
    if (ours && *users) *ours = users;
    else if (ours) remove_entry(ours);
}

/* For a sanitized program whose parent is static, and so has not set the option. */
EXPORT const char *__asan_default_options(void) { return ASAN_OPTION; }

/* Copies them, because programs overwrite their environment. */
void remember_settings(void) {
    restore_asan_options();
    char *end = saved;
    for (int count = 0, index = 0; environ[index] && count < MAX_SETTINGS; index++) {
        if (!starts_with(environ[index], "PASSTIME_") || strlen(environ[index]) >= sizeof saved - (size_t)(end - saved))
            continue;
        settings[count++] = end;
        end = stpcpy(end, environ[index]) + 1;
    }
}

const char *setting(const char *prefix) { return value_in((char *const *)settings, prefix) ?: ""; }

static const char *library(void) { return setting("PASSTIME_LIBRARY="); }

/* A path that each loader completes to a library of its own kind, since a static program's children can be of any. */
static const char *library_for_any(void) { return setting("PASSTIME_ANY_LIBRARY="); }

/* Another user, or a sandbox, may not see it, and then the loader would complain. */
static bool can_load_library(void) { return access(library(), R_OK) == 0; }

bool is_ours_to_attach(char *const *given) {
    const char *its_spool = value_in(given, "PASSTIME_SPOOL=");
    return *library() && (!its_spool || strcmp(its_spool, setting("PASSTIME_SPOOL=")) == 0);
}

bool is_attached(char *const *given) {
    return value_in(given, "PASSTIME_SPOOL=") && strstr(value_in(given, PRELOAD) ?: "", library()) &&
           can_load_library();
}

static void remove_item(char *list, const char *item) {
    char *start = *item ? strstr(list, item) : NULL;
    if (!start) return;
    const char *end = start + strlen(item);
    if (start > list) start--;
    else if (*end) end++;
    memmove(start, end, strlen(end) + 1);
}

static const char *item_for(char *const *given, program_kind kind) {
    /* Tools that bundle a program's libraries would take ours from the output of ldd. */
    if (!spool[0] || kind == IS_FOREIGN || value_in(given, "LD_TRACE_LOADED_OBJECTS=") || !can_load_library()) return "";
    return kind == IS_STATIC && *library_for_any() ? library_for_any() : library();
}

/* Ours goes last, so that the user's own libraries see every call before we do. Returns the end of the entry. */
static char *write_preload(char *entry, const char *old, const char *item) {
    char *list = stpcpy(entry, PRELOAD);
    stpcpy(list, old);
    remove_item(list, library());
    remove_item(list, library_for_any());
    return stpcpy(stpcpy(list + strlen(list), *list && *item ? ":" : ""), item);
}

static size_t entry_count(char *const *given) {
    size_t count = MAX_SETTINGS + 4;
    for (; given && *given; given++) count++;
    return count;
}

size_t environment_size(char *const *given) {
    return entry_count(given) * sizeof(char *) + strlen(value_in(given, PRELOAD) ?: "") + strlen(library()) +
           strlen(library_for_any()) + 2 * strlen(value_in(given, ASAN) ?: "") + 128;
}

char **attached_environment(char *const *given, program_kind kind, void *room) {
    char **entries = room, **next = entries, *text = (char *)(entries + entry_count(given));
    const char *item = item_for(given, kind), *users_asan = value_in(given, ASAN);
    bool sets_asan = kind == NEEDS_ASAN_FIRST && *item;
    for (char *const *each = given; each && *each; each++)
        if (!starts_with(*each, PRELOAD) && !(sets_asan && starts_with(*each, ASAN))) *next++ = *each;
    if (*item && !value_in(given, "PASSTIME_SPOOL="))
        for (const char **each = settings; *each; each++) *next++ = (char *)*each;
    char *end = write_preload(text, value_in(given, PRELOAD) ?: "", item);
    if (text[strlen(PRELOAD)]) *next++ = text;
    if (sets_asan) {
        *next++ = ++end;
        end = stpcpy(stpcpy(stpcpy(end, ASAN), users_asan ?: ""), ":" ASAN_OPTION);
        *next++ = ++end;
        stpcpy(stpcpy(end, USERS_ASAN), users_asan ? users_asan - strlen(ASAN) : "");
    }
    *next = NULL;
    return entries;
}
