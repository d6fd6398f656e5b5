/* The context managers that `passtime.timer` returns. */
#pragma once

#include "cost.h"

/* Looking at the caller's frame costs as much as the rest of a region. So a region that may have been
 * suspended is looked for among all that took this long, and among a sample of the shorter ones. */
#define WATCHED_NS 2000
#define WATCHED_SAMPLE 61
/* CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR */
#define SUSPENDABLE 0x2A0

typedef struct {
    PyObject_HEAD
    pt_name *pass;
    PyObject *arguments; /* of `make_timer`, to pickle it */
    PyObject *subject, *kind; /* NULL without a subject */
    pt_name *subject_name;    /* made at the first entry that is recorded */
    PyObject *bound[2];       /* `__enter__` and `__exit__` of a shared timer */
    PyObject *for_wrappers;   /* a shared timer's twin, whose entries add a wrapper's cost */
} Timer;

static PyObject *timer_type, *shared_timer_type;
static PyObject *shared_timers; /* from the arguments of `make_timer`. Shared timers are never freed. */
static PyObject *suspension_check, *co_flags, *co_name, *exit_name;

static PyObject *text_of_subject(PyObject *subject) {
    static int was_long;
    if (PyUnicode_CheckExact(subject)) return Py_NewRef(subject);
    Stopwatch watch = start_stopwatch(&was_long);
    PyObject *text = PyObject_Str(subject);
    add_stopwatch(watch);
    return text;
}

static pt_name *subject_of(Timer *timer) {
    PyObject *text = text_of_subject(timer->subject);
    if (text) timer->subject_name = intern(PT_SUBJECT, timer->kind, text, NULL);
    Py_XDECREF(text);
    if (!timer->subject_name && PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear();
        pt_note("unnamed subject", timer->pass->text);
    }
    return timer->subject_name;
}

static __attribute__((noinline)) PyObject *enter_with_subject(Timer *timer) {
    int is_new = !timer->subject_name;
    if (is_new && !subject_of(timer) && PyErr_Occurred()) return NULL;
    enter_at_cost(timer->pass, timer->subject_name, is_new ? SUBJECT_CALLS : 1);
    return Py_NewRef((PyObject *)timer);
}

static PyObject *timer_enter(PyObject *self, PyObject *Py_UNUSED(unused)) {
    Timer *timer = (Timer *)self;
    if (pt_is_on()) {
        if (timer->subject) return enter_with_subject(timer);
        pt_enter(timer->pass, NULL);
    }
    return Py_NewRef(self);
}

static PyObject *wrapper_enter(PyObject *self, PyObject *Py_UNUSED(unused)) {
    enter_at_cost(((Timer *)self)->pass, NULL, WRAPPER_CALLS);
    return Py_NewRef(self);
}

static void check_suspension(PyFrameObject *frame, Timer *timer) {
    static int was_long;
    Stopwatch watch = start_stopwatch(&was_long);
    Py_XDECREF(PyObject_CallFunctionObjArgs(suspension_check, frame, PyTuple_GetItem(timer->arguments, 0), NULL));
    add_stopwatch(watch);
}

/* Hands the frame to suspension.py if it is a generator's, a coroutine's or another context manager's. */
static PT_COLD PyObject *look_at_caller(Timer *timer) {
    PyFrameObject *frame = PyEval_GetFrame();
    if (!frame || !suspension_check) Py_RETURN_NONE;
    PyObject *code = (PyObject *)PyFrame_GetCode(frame);
    PyObject *flags = PyObject_GetAttr(code, co_flags), *name = flags ? PyObject_GetAttr(code, co_name) : NULL;
    add_calls(LOOK_AT_CALLER_CALLS);
    if (name && (name == exit_name || PyLong_AsLong(flags) & SUSPENDABLE)) check_suspension(frame, timer);
    Py_XDECREF(name);
    Py_XDECREF(flags);
    Py_DECREF(code);
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;
}

static PyObject *timer_exit(PyObject *self, PyObject *const *Py_UNUSED(args), Py_ssize_t Py_UNUSED(count)) {
    static int until_sample;
    if (pt_is_on()) {
        int64_t taken = pt_exit(((Timer *)self)->pass);
        if (taken >= WATCHED_NS || (taken >= 0 && --until_sample < 0)) {
            until_sample = WATCHED_SAMPLE;
            return look_at_caller((Timer *)self);
        }
    }
    Py_RETURN_NONE;
}

static Timer *new_timer(PyObject *type, pt_name *pass, PyObject *arguments) {
    Timer *timer = (Timer *)PyType_GenericAlloc((PyTypeObject *)type, 0);
    if (timer) {
        timer->pass = pass;
        timer->arguments = Py_NewRef(arguments);
    }
    return timer;
}

static PyObject *timer_with_subject(PyObject *self, PyObject *subject, PyObject *kind) {
    if (subject == Py_None) return Py_NewRef(self);
    if (!PyUnicode_Check(kind)) return PyErr_Format(PyExc_TypeError, "kind must be a str, not %R", kind);
    Timer *timer = new_timer(timer_type, ((Timer *)self)->pass, ((Timer *)self)->arguments);
    if (timer) {
        timer->subject = Py_NewRef(subject);
        timer->kind = Py_NewRef(kind);
    }
    return (PyObject *)timer;
}

static PyObject *timer_on(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "on() takes a subject and its kind");
    return timer_with_subject(self, args[0], args[1]);
}

static PyObject *timer_reduce(PyObject *self, PyObject *Py_UNUSED(unused)) {
    Timer *timer = (Timer *)self;
    PyObject *module = PyType_GetModule(Py_TYPE(self));
    PyObject *make = module ? PyObject_GetAttrString(module, "make_timer") : NULL;
    if (!make) return NULL;
    if (!timer->subject) return Py_BuildValue("NO", make, timer->arguments);
    PyObject *shared = PyObject_CallObject(make, timer->arguments);
    Py_DECREF(make);
    return Py_BuildValue("N(NOO)", PyObject_GetAttrString(timer_type, "_on"), shared, timer->subject, timer->kind);
}

static PyObject *timer_repr(PyObject *self) {
    return PyUnicode_FromFormat("<passtime timer %R>", PyTuple_GetItem(((Timer *)self)->arguments, 0));
}

static int timer_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Timer *)self)->subject);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void timer_dealloc(PyObject *self) {
    Timer *timer = (Timer *)self;
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_XDECREF(timer->arguments);
    Py_XDECREF(timer->subject);
    Py_XDECREF(timer->kind);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

#define FAST(function) (PyCFunction)(void (*)(void))function

static PyObject *timer_for_wrappers(PyObject *self, PyObject *Py_UNUSED(unused)) {
    static PyMethodDef enter = {"__enter__", wrapper_enter, METH_NOARGS, NULL};
    Timer *timer = (Timer *)self;
    if ((PyObject *)Py_TYPE(self) != shared_timer_type) return Py_NewRef(self);
    if (!timer->for_wrappers) {
        Timer *twin = new_timer(shared_timer_type, timer->pass, timer->arguments);
        if (!twin || !(twin->bound[0] = PyCFunction_NewEx(&enter, (PyObject *)twin, NULL))) return NULL;
        twin->bound[1] = Py_NewRef(timer->bound[1]);
        timer->for_wrappers = (PyObject *)twin;
    }
    return Py_NewRef(timer->for_wrappers);
}

/* The first two are in the order of `Timer.bound`. */
static PyMethodDef timer_methods[] = {
    {"__enter__", timer_enter, METH_NOARGS, NULL},
    {"__exit__", FAST(timer_exit), METH_FASTCALL, NULL},
    {"__reduce__", timer_reduce, METH_NOARGS, NULL},
    {"_on", FAST(timer_on), METH_FASTCALL, NULL},
    {"_for_wrappers", timer_for_wrappers, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot timer_slots[] = {
    {Py_tp_doc, "Times a pass for the length of a `with` block. Reusable, re-entrant and thread-safe."},
    {Py_tp_methods, timer_methods},
    {Py_tp_repr, timer_repr},
    {Py_tp_traverse, timer_traverse},
    {Py_tp_dealloc, timer_dealloc},
    {0, NULL},
};

/* `with` makes two bound methods each time, which is half the cost of a region. On a shared timer this
 * descriptor hands out ready-made ones instead. */
typedef struct {
    PyObject_HEAD
    int index;
} Prebound;

static PyObject *prebound_get(PyObject *self, PyObject *timer, PyObject *Py_UNUSED(type)) {
    int index = ((Prebound *)self)->index;
    if (PT_LIKELY(timer && (PyObject *)Py_TYPE(timer) == shared_timer_type))
        return Py_NewRef(((Timer *)timer)->bound[index]);
    return PyObject_GetAttrString(timer_type, timer_methods[index].ml_name);
}

/* make_timer(name, tool, role, task): the one timer for these arguments. */
static PyObject *make_timer(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *known = PyDict_GetItemWithError(shared_timers, arguments), *text, *tool, *task;
    int role;
    if (known || PyErr_Occurred()) return Py_XNewRef(known);
    if (!PyArg_ParseTuple(arguments, "OOiO", &text, &tool, &role, &task)) return NULL;
    int has_task = (PyObject *)Py_TYPE(task) == shared_timer_type;
    pt_name *pass = intern(role, tool, text, has_task ? ((Timer *)task)->pass : NULL);
    Timer *timer = pass ? new_timer(shared_timer_type, pass, arguments) : NULL;
    if (!timer) return NULL;
    for (int index = 0; index < 2; index++)
        if (!(timer->bound[index] = PyCFunction_NewEx(&timer_methods[index], (PyObject *)timer, NULL))) return NULL;
    return PyDict_SetItem(shared_timers, arguments, (PyObject *)timer) < 0 ? NULL : (PyObject *)timer;
}

static PyObject *new_type(PyObject *module, const char *name, int size, unsigned flags, PyType_Slot *slots,
                          PyObject *base) {
    PyType_Spec spec = {name, size, 0, Py_TPFLAGS_DEFAULT | flags, slots};
    return PyType_FromModuleAndSpec(module, &spec, base);
}

static int add_timer_types(PyObject *module) {
    static PyType_Slot no_slots[] = {{0, NULL}}, prebound_slots[] = {{Py_tp_descr_get, prebound_get}, {0, NULL}};
    const unsigned sealed = Py_TPFLAGS_DISALLOW_INSTANTIATION, base = Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC;
    PyObject *prebound_type;
    if (!(shared_timers = PyDict_New()) || !(co_flags = PyUnicode_InternFromString("co_flags")) ||
        !(co_name = PyUnicode_InternFromString("co_name")) || !(exit_name = PyUnicode_InternFromString("__exit__")) ||
        !(timer_type = new_type(module, MODULE ".Timer", sizeof(Timer), sealed | base, timer_slots, NULL)) ||
        !(shared_timer_type = new_type(module, MODULE ".SharedTimer", 0, sealed, no_slots, timer_type)) ||
        !(prebound_type = new_type(module, MODULE ".Prebound", sizeof(Prebound), sealed, prebound_slots, NULL)))
        return -1;
    for (int index = 0; index < 2; index++) {
        Prebound *descriptor = (Prebound *)PyType_GenericAlloc((PyTypeObject *)prebound_type, 0);
        if (!descriptor) return -1;
        descriptor->index = index;
        int status = PyObject_SetAttrString(shared_timer_type, timer_methods[index].ml_name, (PyObject *)descriptor);
        Py_DECREF(descriptor);
        if (status < 0) return -1;
    }
    return PyModule_AddObjectRef(module, "Timer", timer_type);
}
