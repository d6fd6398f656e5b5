// Between C++ and Python's stable interface: ownership, the GIL, errors and values.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <typeinfo>
#include <utility>

#include "heap.h"
#include "numbering.h"

namespace passtime::python {

// Thrown once Python's error is set.
struct Raised {};

struct Release {
    void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Owned = std::unique_ptr<PyObject, Release>;

inline Owned owned(PyObject *object) {
    if (!object) throw Raised();
    return Owned(object);
}

// Runs `work` while other threads have the GIL.
template <typename Work>
auto without_gil(Work work) {
    struct Away {
        PyThreadState *state = PyEval_SaveThread();
        ~Away() { PyEval_RestoreThread(state); }
    } away;
    return work();
}

// A module's function, with exceptions turned into Python's.
template <Owned (*function)(PyObject *)>
PyObject *guarded(PyObject *, PyObject *arguments) {
    try {
        return function(arguments).release();
    } catch (const Raised &) {
    } catch (const Fault &fault) {
        PyErr_SetString(PyExc_ValueError, fault.what());
    } catch (const std::bad_alloc &) {
        PyErr_NoMemory();
    }
    return nullptr;
}

template <typename... Targets>
void unpack(PyObject *arguments, const char *format, Targets *...targets) {
    if (!PyArg_ParseTuple(arguments, format, targets...)) throw Raised();
}

template <typename Held>
Held &inside(PyObject *capsule) {
    void *held = PyCapsule_GetPointer(capsule, typeid(Held).name());
    if (!held) throw Raised();
    return *static_cast<Held *>(held);
}

template <typename Held>
Owned capsule(std::unique_ptr<Held> held) {
    Owned made = owned(
        PyCapsule_New(held.get(), typeid(Held).name(), [](PyObject *self) { delete &inside<Held>(self); }));
    held.release();
    return made;
}

inline Owned none() { return Owned(Py_NewRef(Py_None)); }
inline Owned integer(int64_t number) { return owned(PyLong_FromLongLong(number)); }
inline Owned text(Text utf8) { return owned(PyUnicode_DecodeUTF8(utf8.data(), utf8.size(), "replace")); }

// Makes the columns of model/tables.py.
class Columns {
  public:
    Owned operator()(const std::vector<int32_t> &numbers) const { return make("i", numbers); }
    Owned operator()(const std::vector<int64_t> &numbers) const { return make("q", numbers); }

    // Subjects' rows are most of a large profile, and their figures nearly always fit in half the room.
    Owned narrow(const std::vector<int64_t> &numbers) const {
        bool fits = std::all_of(numbers.begin(), numbers.end(), [](int64_t n) { return n == int32_t(n); });
        return fits ? make("i", std::vector<int32_t>(numbers.begin(), numbers.end())) : make("q", numbers);
    }

  private:
    template <typename Number>
    Owned make(const char *typecode, const std::vector<Number> &numbers) const {
        auto bytes = numbers.empty() ? "" : reinterpret_cast<const char *>(numbers.data());
        Py_ssize_t size = numbers.size() * sizeof(Number);
        if (size < SMALL_BYTES) return owned(PyObject_CallFunction(array(), "Cy#", *typecode, bytes, size));
        Owned column = owned(PyObject_CallFunction(array(), "C", *typecode));
        Owned view = owned(PyMemoryView_FromMemory(const_cast<char *>(bytes), size, PyBUF_READ));
        owned(PyObject_CallMethod(column.get(), "frombytes", "O", view.get()));
        return column;
    }

    // A small column is sooner copied twice.
    static constexpr Py_ssize_t SMALL_BYTES = 8 << 10;

    static PyObject *array() {
        static PyObject *type;  // the GIL guards it
        if (!type) type = owned(PyObject_GetAttrString(owned(PyImport_ImportModule("array")).get(), "array")).release();
        return type;
    }
};

template <typename... Items>
Owned tuple(Items... items) {
    return owned(PyTuple_Pack(sizeof...(items), items.get()...));
}

inline Owned list() { return owned(PyList_New(0)); }

inline void append(const Owned &list, Owned item) {
    if (PyList_Append(list.get(), item.get())) throw Raised();
}

inline Owned drained(Names &names) {
    Owned texts = list();
    size_t moved_bytes = 0;
    names.drain([&](const Name &name) {
        if ((moved_bytes += name.text.size()) > 16 << 20) {
            return_free_memory();
            moved_bytes = 0;
        }
        append(texts, text(name.text));
    });
    return texts;
}

}  // namespace passtime::python
