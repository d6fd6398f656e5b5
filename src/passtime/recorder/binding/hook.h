/* Hook(function, timer, after, kind=None): stands in for one of Python's own functions.
 *
 * It calls `function` inside `timer`, and then `after` with the result; either may be None. With a
 * `kind`, its first argument is the subject. Being C, it adds no frame,
 * so tracebacks and the `stacklevel` of warnings stay as they were.
 */
#pragma once

#include "timer.h"

typedef struct {
    PyObject_HEAD
    PyObject *function, *after, *kind;
    pt_name *pass;
} Hook;

static PyObject *hook_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *function, *timer, *after, *kind = Py_None;
    if (!PyArg_ParseTuple(args, "OOO|O", &function, &timer, &after, &kind)) return NULL;
    Hook *hook = (Hook *)PyType_GenericAlloc(type, 0);
    if (hook) {
        hook->function = Py_NewRef(function);
        hook->after = Py_NewRef(after);
        hook->kind = Py_NewRef(kind);
        hook->pass = (PyObject *)Py_TYPE(timer) == shared_timer_type ? ((Timer *)timer)->pass : NULL;
    }
    return (PyObject *)hook;
}

static pt_name *subject_of_call(const Hook *hook, PyObject *args) {
    if (hook->kind == Py_None || !pt_is_on() || PyTuple_Size(args) < 1) return NULL;
    pt_name *subject = intern(PT_SUBJECT, hook->kind, PyTuple_GetItem(args, 0), NULL);
    if (!subject) PyErr_Clear();
    return subject;
}

static PyObject *hook_call(PyObject *self, PyObject *args, PyObject *keywords) {
    Hook *hook = (Hook *)self;
    if (hook->pass) enter_at_cost(hook->pass, subject_of_call(hook, args), 0);
    PyObject *result = PyObject_Call(hook->function, args, keywords);
    if (hook->pass) pt_exit(hook->pass);
    if (result && hook->after != Py_None) {
        PyObject *outcome = PyObject_CallFunctionObjArgs(hook->after, result, args, NULL);
        if (!outcome) Py_CLEAR(result);
        Py_XDECREF(outcome);
    }
    return result;
}

/* Binds like a method only if the function does: a built-in that is kept in a class does not. */
static PyObject *hook_get(PyObject *self, PyObject *instance, PyObject *type) {
    PyObject *function = ((Hook *)self)->function;
    descrgetfunc get = (descrgetfunc)PyType_GetSlot(Py_TYPE(function), Py_tp_descr_get);
    if (!get || !instance || instance == Py_None) return Py_NewRef(self);
    PyObject *method = get(function, instance, type);
    if (!method) return NULL;
    PyObject *bound = PyObject_CallFunctionObjArgs((PyObject *)Py_TYPE(method), self, instance, NULL);
    Py_DECREF(method);
    return bound;
}

/* Its name, documentation and signature are the function's. */
static PyObject *hook_getattr(PyObject *self, PyObject *name) {
    PyObject *function = ((Hook *)self)->function;
    if (PyUnicode_CompareWithASCIIString(name, "__wrapped__") == 0) return Py_NewRef(function);
    if (PyUnicode_CompareWithASCIIString(name, "__reduce_ex__") == 0 ||
        PyUnicode_CompareWithASCIIString(name, "__call__") == 0)
        return PyObject_GenericGetAttr(self, name);
    return PyObject_GetAttr(function, name);
}

/* Pickled by name, as the function would be. */
static PyObject *hook_reduce(PyObject *self, PyObject *Py_UNUSED(protocol)) {
    return PyObject_GetAttrString(((Hook *)self)->function, "__qualname__");
}

static void hook_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(((Hook *)self)->function);
    Py_XDECREF(((Hook *)self)->after);
    Py_XDECREF(((Hook *)self)->kind);
    PyObject_Free(self);
    Py_DECREF(type);
}

static int add_hook_type(PyObject *module) {
    static PyMethodDef methods[] = {{"__reduce_ex__", hook_reduce, METH_O, NULL}, {NULL, NULL, 0, NULL}};
    static PyType_Slot slots[] = {
        {Py_tp_new, hook_new},         {Py_tp_call, hook_call},  {Py_tp_descr_get, hook_get},
        {Py_tp_getattro, hook_getattr}, {Py_tp_methods, methods}, {Py_tp_dealloc, hook_dealloc},
        {0, NULL},
    };
    PyObject *type = new_type(module, MODULE ".Hook", sizeof(Hook), 0, slots, NULL);
    int status = type ? PyModule_AddObjectRef(module, "Hook", type) : -1;
    Py_XDECREF(type);
    return status;
}
