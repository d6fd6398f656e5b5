/* From Python strings to the core's names. */
#pragma once

#include <Python.h>

#include "passtime/core.h"

/* `*owner` receives a reference that keeps the bytes alive, or NULL. Returns -1 with an exception set. */
static int text_of(PyObject *string, pt_text *text, PyObject **owner) {
    Py_ssize_t size = 0;
    *owner = NULL;
    if (!PyUnicode_Check(string)) {
        PyErr_Format(PyExc_TypeError, "a name must be a str, not %R", string);
        return -1;
    }
    text->bytes = PyUnicode_AsUTF8AndSize(string, &size);
    if (!text->bytes) { /* a lone surrogate, as in a file name that is not UTF-8 */
        PyErr_Clear();
        if (!(*owner = PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace"))) return -1;
        text->bytes = PyBytes_AsString(*owner);
        size = PyBytes_Size(*owner);
    }
    text->size = (size_t)size;
    return 0;
}

/* A scope of None is the empty one. Returns NULL with an exception set. */
static pt_name *intern(int role, PyObject *scope, PyObject *string, pt_name *task) {
    pt_text scope_text = {"", 0}, text;
    PyObject *scope_owner = NULL, *owner = NULL;
    pt_name *name = NULL;
    if ((scope == Py_None || text_of(scope, &scope_text, &scope_owner) == 0) && text_of(string, &text, &owner) == 0) {
        name = pt_intern(role, scope_text, text, task);
        if (!name) PyErr_NoMemory();
    }
    Py_XDECREF(scope_owner);
    Py_XDECREF(owner);
    return name;
}
