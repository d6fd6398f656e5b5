/* The timer core as a Python module, in the stable ABI. _native.pyi documents each function. */
#define MODULE "passtime.recorder._native"

#include "allocation.h"
#include "hook.h"
#include "passtime/counters.h"
#include "timer.h"

static PyObject *timers_by_name, *default_kind;
static pt_name *garbage_collection;

/* Puts arguments into `values` in the order of `names`. The first `positional` may be given by position. */
static int parse(const char *function, const char *const *names, Py_ssize_t positional, PyObject **values,
                 PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    if (count > positional) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %zd positional arguments", function, positional);
        return -1;
    }
    for (Py_ssize_t index = 0; index < count; index++) values[index] = args[index];
    for (Py_ssize_t given = 0; keywords && given < PyTuple_Size(keywords); given++) {
        PyObject *keyword = PyTuple_GetItem(keywords, given);
        Py_ssize_t index = count;
        while (names[index] && PyUnicode_CompareWithASCIIString(keyword, names[index])) index++;
        if (!names[index]) {
            PyErr_Format(PyExc_TypeError, "%s() got an unexpected or repeated argument %R", function, keyword);
            return -1;
        }
        values[index] = args[count + given];
    }
    if (values[0] && PyUnicode_Check(values[0])) return 0;
    PyErr_Format(PyExc_TypeError, "%s() needs a name, which is a str", function);
    return -1;
}

static PyObject *shared_timer(PyObject *name, PyObject *tool) {
    int is_plain = tool == Py_None && PyUnicode_CheckExact(name);
    PyObject *timer = is_plain ? PyDict_GetItem(timers_by_name, name) : NULL;
    if (timer) return Py_NewRef(timer);
    PyObject *arguments = Py_BuildValue("OOiO", name, tool, PT_PASS, Py_None);
    timer = arguments ? make_timer(NULL, arguments) : NULL;
    Py_XDECREF(arguments);
    if (timer && is_plain && PyDict_SetItem(timers_by_name, name, timer) < 0) Py_CLEAR(timer);
    return timer;
}

/* A name is nearly always a constant, so its address finds its timer faster than a dict does. The cache
 * holds on to each name, or another could be given that address. */
static inline PyObject *recent_timer(PyObject *name) {
    static struct {
        PyObject *name, *timer;
    } cache[256];
    size_t index = (size_t)((uintptr_t)name * UINT64_C(0x9E3779B97F4A7C15) >> 56);
    if (!PT_LIKELY(cache[index].name == name)) {
        PyObject *timer = shared_timer(name, Py_None);
        if (!timer) return NULL;
        Py_XDECREF(cache[index].name);
        cache[index].name = Py_NewRef(name);
        return cache[index].timer = timer;
    }
    return Py_NewRef(cache[index].timer);
}

static PyObject *timer(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    static const char *const names[] = {"name", "subject", "kind", "tool", NULL};
    if (PT_LIKELY(count == 1 && !keywords && PyUnicode_CheckExact(args[0]))) return recent_timer(args[0]);
    PyObject *values[] = {NULL, Py_None, default_kind, Py_None};
    if (parse("timer", names, 2, values, args, count, keywords) < 0) return NULL;
    PyObject *shared = shared_timer(values[0], values[3]);
    PyObject *result = shared ? timer_with_subject(shared, values[1], values[2]) : NULL;
    Py_XDECREF(shared);
    return result;
}

static PyObject *count(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t given, PyObject *keywords) {
    static const char *const names[] = {"name", "amount", NULL};
    PyObject *values[] = {NULL, NULL};
    if (parse("count", names, 2, values, args, given, keywords) < 0) return NULL;
    long long amount = values[1] ? PyLong_AsLongLong(values[1]) : 1;
    if (amount == -1 && PyErr_Occurred()) return NULL;
    if (pt_is_on()) {
        pt_name *name = intern(PT_COUNTER, Py_None, values[0], NULL);
        if (!name) return NULL;
        pt_count(name, amount);
    }
    Py_RETURN_NONE;
}

static PyObject *note(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *scope, *text;
    pt_name *name = PyArg_ParseTuple(args, "UU", &scope, &text) ? intern(PT_NOTE, scope, text, NULL) : NULL;
    if (!name) return NULL;
    pt_count(name, 1);
    Py_RETURN_NONE;
}

typedef struct {
    pt_name *name;
    pt_reported_pass figures;
} reported_pass;

/* Returns -1 with an exception set. */
static int parse_reported_pass(PyObject *row, PyObject *tool, reported_pass *pass) {
    PyObject *name;
    int parent;
    long long flat_ns, entries, collected_ns, collections;
    if (!row || !PyArg_ParseTuple(row, "iULLLL", &parent, &name, &flat_ns, &entries, &collected_ns, &collections))
        return -1;
    pass->figures = (pt_reported_pass){parent, -1, flat_ns, entries, collected_ns, collections};
    return (pass->name = intern(PT_PASS, tool, name, NULL)) ? 0 : -1;
}

/* One record holds them all, so that a kill leaves all or none. */
static void write_report(pt_name *subject, int64_t elapsed_ns, const reported_pass *passes, size_t length) {
    pt_thread *thread = pt_current();
    if (!thread) return;
    pt_charge(thread);
    int saved = pt_lock(), published = !subject || pt_publish(subject);
    for (size_t index = 0; published && index < length; index++) published = pt_publish(passes[index].name);
    size_t size = sizeof(pt_report_record) + length * sizeof(pt_reported_pass);
    pt_report_record *record = published ? pt_new_record(PT_REPORT_RECORD, size) : NULL;
    if (record) {
        record->node = thread->cell->record->node;
        record->subject_node = thread->cell->record->subject_node;
        record->subject = subject ? subject->id : -1;
        record->pass_count = (int32_t)length;
        record->elapsed_ns = elapsed_ns;
        pt_reported_pass *written = (pt_reported_pass *)(record + 1);
        for (size_t index = 0; index < length; index++) {
            written[index] = passes[index].figures;
            written[index].name = passes[index].name->id;
        }
        pt_commit(&pt_process.spool, &record->record);
    }
    pt_unlock(saved);
}

/* The rows are parsed first, since Python may collect garbage, and that timer takes the lock too. */
static PyObject *report_times(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *tool, *kind, *text, *rows;
    long long elapsed_ns;
    pt_name *subject = NULL;
    if (!PyArg_ParseTuple(args, "UUOLO!", &tool, &kind, &text, &elapsed_ns, &PyList_Type, &rows)) return NULL;
    if (text != Py_None && !(subject = intern(PT_SUBJECT, kind, text, NULL))) return NULL;
    size_t length = (size_t)PyList_Size(rows), parsed = 0;
    reported_pass *passes = PyMem_Calloc(length, sizeof *passes);
    if (!passes) return PyErr_NoMemory();
    while (parsed < length && parse_reported_pass(PyList_GetItem(rows, (Py_ssize_t)parsed), tool, passes + parsed) == 0)
        parsed++;
    if (length && parsed == length) write_report(subject, elapsed_ns, passes, length);
    PyMem_Free(passes);
    return parsed == length ? Py_NewRef(Py_None) : NULL;
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *folder, *program, *check, *owner;
    pt_text text;
    if (!PyArg_ParseTuple(args, "SUO", &folder, &program, &check) || text_of(program, &text, &owner) < 0) return NULL;
    if (!suspension_check) suspension_check = Py_NewRef(check);
    pt_start(PyBytes_AsString(folder), text);
    Py_XDECREF(owner);
    Py_RETURN_NONE;
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    pt_stop();
    Py_RETURN_NONE;
}

static PyObject *flush(PyObject *Py_UNUSED(module), PyObject *final) {
    save_cost();
    pt_flush(final == Py_True ? PT_FINAL : PT_THOROUGH);
    Py_RETURN_NONE;
}

static PyObject *is_on(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return PyBool_FromLong(pt_is_on());
}

static PyObject *instructions(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return pt_instructions ? PyLong_FromLongLong(pt_own_instructions(pt_instructions)) : Py_NewRef(Py_None);
}

static PyObject *spool_path(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return pt_own_header() ? PyUnicode_DecodeFSDefault(pt_process.spool.path) : Py_NewRef(Py_None);
}

static PyObject *set_unit_costs(PyObject *Py_UNUSED(module), PyObject *args) {
    long long region, call;
    if (!PyArg_ParseTuple(args, "LL", &region, &call)) return NULL;
    pt_set_region_cost(region);
    call_ns = call;
    unsaved_cost_ns = 0;
    Py_RETURN_NONE;
}

static PyObject *add_cost_of(PyObject *amount, int64_t unit_ns) {
    long long units = PyLong_AsLongLong(amount);
    if (units == -1 && PyErr_Occurred()) return NULL;
    add_cost(units * unit_ns);
    Py_RETURN_NONE;
}

static PyObject *add_cost_in_ns(PyObject *Py_UNUSED(module), PyObject *ns) { return add_cost_of(ns, 1); }

static PyObject *add_cost_in_calls(PyObject *Py_UNUSED(module), PyObject *calls) { return add_cost_of(calls, call_ns); }

/* Suspended regions travel through Python as bytes. Their pointers stay valid, as names are never freed. */
static PyObject *resume(PyObject *Py_UNUSED(module), PyObject *saved) {
    char *bytes;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(saved, &bytes, &size) < 0) return NULL;
    pt_thread *thread = pt_current();
    size_t depth = thread ? thread->depth : 0;
    add_calls(RESUMPTION_CALLS);
    for (size_t index = 0; thread && index < (size_t)size / sizeof(pt_region); index++) {
        pt_region region;
        memcpy(&region, bytes + index * sizeof region, sizeof region);
        pt_push(thread, region, 0);
    }
    return PyLong_FromSize_t(depth);
}

static PyObject *suspend(PyObject *Py_UNUSED(module), PyObject *number) {
    size_t depth = PyLong_AsSize_t(number);
    if (PyErr_Occurred()) return NULL;
    pt_thread *thread = pt_current();
    size_t length = thread && thread->depth > depth ? thread->depth - depth : 0;
    PyObject *saved = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(length * sizeof(pt_region)));
    if (!saved || !length) return saved;
    for (size_t index = 0; index < length; index++)
        memcpy(PyBytes_AsString(saved) + index * sizeof(pt_region), &thread->frames[depth + index].region,
               sizeof(pt_region));
    pt_pop_to(thread, depth);
    return saved;
}

static PyObject *open_passes(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    pt_thread *thread = pt_current();
    PyObject *names = PyList_New(0);
    for (size_t index = 0; names && thread && index < thread->depth; index++) {
        pt_text text = thread->frames[index].region.pass->text;
        PyObject *name = PyUnicode_DecodeUTF8(text.bytes, (Py_ssize_t)text.size, "replace");
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyObject *lend_frame(PyObject *Py_UNUSED(module), PyObject *lends) {
    add_calls(LENT_FRAME_CALLS);
    if (lends == Py_True) Py_LeaveRecursiveCall();
    else if (Py_EnterRecursiveCall("")) return NULL;
    Py_RETURN_NONE;
}

static PyObject *on_collection(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t given) {
    if (given && PyUnicode_Check(args[0]) && PyUnicode_CompareWithASCIIString(args[0], "start") == 0)
        pt_enter(garbage_collection, NULL);
    else
        pt_exit(garbage_collection);
    Py_RETURN_NONE;
}

static PyObject *address_of(PyObject *Py_UNUSED(module), PyObject *memory) {
    Py_buffer view;
    if (PyObject_GetBuffer(memory, &view, PyBUF_WRITABLE) < 0) return NULL;
    PyObject *address = PyLong_FromVoidPtr(view.buf);
    PyBuffer_Release(&view);
    return address;
}

static PyObject *map_counters(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer view;
    const char *folder, *name;
    PyObject *description;
    int keeps_values;
    if (!PyArg_ParseTuple(args, "w*ysSp", &view, &folder, &name, &description, &keeps_values)) return NULL;
    pt_unit unit = {name, PyBytes_AsString(description), (size_t)PyBytes_Size(description), view.buf, (size_t)view.len};
    int error = pt_map_counters(&unit, folder, keeps_values);
    PyBuffer_Release(&view);
    return PyLong_FromLong(error);
}

static PyMethodDef functions[] = {
    {"timer", FAST(timer), METH_FASTCALL | METH_KEYWORDS,
     "timer(name, subject=None, *, kind='function', tool=None)\n--\n\n"
     "A context manager that charges its block to the pass `name`, and to `subject` if one is given."},
    {"count", FAST(count), METH_FASTCALL | METH_KEYWORDS,
     "count(name, amount=1)\n--\n\nAdd a whole number to a counter. Reports sum it over threads and processes."},
    {"make_timer", make_timer, METH_VARARGS, NULL},
    {"note", note, METH_VARARGS, NULL},
    {"report_times", report_times, METH_VARARGS, NULL},
    {"start", start, METH_VARARGS, NULL},
    {"stop", stop, METH_NOARGS, NULL},
    {"flush", flush, METH_O, NULL},
    {"is_on", is_on, METH_NOARGS, NULL},
    {"instructions", instructions, METH_NOARGS, NULL},
    {"spool_path", spool_path, METH_NOARGS, NULL},
    {"set_unit_costs", set_unit_costs, METH_VARARGS, NULL},
    {"add_cost", add_cost_in_ns, METH_O, NULL},
    {"add_calls", add_cost_in_calls, METH_O, NULL},
    {"count_allocations", count_allocations, METH_NOARGS, NULL},
    {"resume", resume, METH_O, NULL},
    {"suspend", suspend, METH_O, NULL},
    {"open_passes", open_passes, METH_NOARGS, NULL},
    {"lend_frame", lend_frame, METH_O, NULL},
    {"address_of", address_of, METH_O, NULL},
    {"map_counters", map_counters, METH_VARARGS, NULL},
    {"on_collection", FAST(on_collection), METH_FASTCALL, NULL},
    {NULL, NULL, 0, NULL},
};

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = MODULE, .m_size = -1, .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    garbage_collection = pt_intern(PT_PASS, pt_text_of("python"), pt_text_of("garbage collection"), NULL);
    cost_note = pt_intern(PT_NOTE, pt_text_of("timer cost"), pt_text_of(""), NULL);
    if (module && (!(timers_by_name = PyDict_New()) || !(default_kind = PyUnicode_InternFromString("function")) ||
                   add_timer_types(module) < 0 || add_hook_type(module) < 0))
        Py_CLEAR(module);
    return module;
}
