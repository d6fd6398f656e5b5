/* Finds GCC's state by its symbols, and asks GCC to call us at the events that it offers to plug-ins. */
#include "gcc.h"

#include <libintl.h>

#define PLUGIN_NAME "passtime"
#define LAST_EVENT "PLUGIN_INCLUDE_FILE" /* of those that every known version has */
#define PLUGINS_REMARK                                                                                         \
    "*** WARNING *** there are active plugins, do not report this as a bug unless you can reproduce it without " \
    "enabling any plugins.\n"

gcc_state gcc;

static struct {
    const char *const *const *event_names;
    bool *is_any_added;
    void (*add)(const char *plugin, int event, void (*callback)(void *, void *), void *data);
    int (*remove)(const char *plugin, int event);
    bool (*is_any_active)(void);
    uint64_t our_events;
} plugins;

bool find_gcc_state(void) {
    gcc.location_bytes = SYMBOL("_Z15expand_locationm") ? 8 : SYMBOL("_Z15expand_locationj") ? 4 : 0;
    gcc.is_past_last_line = SYMBOL("at_eof");
    gcc.current_instantiation = gcc.is_past_last_line ? SYMBOL("_Z21current_instantiationv") : NULL;
    gcc.preprocessor = SYMBOL("parse_in");
    return gcc.location_bytes && (gcc.current_location = SYMBOL("input_location")) &&
           (gcc.current_function = SYMBOL("current_function_decl")) && (gcc.timers = SYMBOL("g_timer")) &&
           (gcc.line_table = SYMBOL("line_table")) &&
           (gcc.innermost_timer = SYMBOL("_ZNK5timer21get_topmost_item_nameEv")) &&
           (plugins.event_names = SYMBOL("plugin_event_name")) && (plugins.is_any_added = SYMBOL("flag_plugin_added")) &&
           (plugins.add = SYMBOL("register_callback")) && (plugins.remove = SYMBOL("unregister_callback")) &&
           (plugins.is_any_active = SYMBOL("_Z16plugins_active_pv"));
}

location location_at(const void *place) {
    return gcc.location_bytes == sizeof(uint64_t) ? *(const uint64_t *)place : *(const uint32_t *)place;
}

bool on_gcc_event(const char *event, void (*callback)(void *, void *)) {
    int number = 0;
    for (; strcmp((*plugins.event_names)[number], event) != 0; number++)
        if (strcmp((*plugins.event_names)[number], LAST_EVENT) == 0) return false;
    plugins.add(PLUGIN_NAME, number, callback, NULL);
    plugins.our_events |= 1ULL << number;
    *plugins.is_any_added = true;
    return true;
}

bool take_if_about_plugins(const char *piece, size_t size) {
    if (!plugins.our_events) return false;
    const char *remark = gettext(PLUGINS_REMARK);
    if (size != strlen(remark) || memcmp(piece, remark, size) != 0) return false;
    /* A list of the plug-ins comes next. */
    for (int number = 0; plugins.our_events; number++, plugins.our_events >>= 1)
        if (plugins.our_events & 1) plugins.remove(PLUGIN_NAME, number);
    return !plugins.is_any_active();
}
