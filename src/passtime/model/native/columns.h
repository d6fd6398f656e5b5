// Columns of model/tables.py, as C++ sees them.
#pragma once

#include "../../readers/fold/python.h"

namespace passtime {

constexpr int64_t UNKNOWN = -1;

[[noreturn]] inline void refuse(PyObject *kind, const char *reason) {
    PyErr_SetString(kind, reason);
    throw python::Raised();
}

// An array of 4 or 8 bytes an item. Anything else raises TypeError.
class Column {
  public:
    explicit Column(PyObject *array) {
        if (PyObject_GetBuffer(array, &view_, PyBUF_FORMAT) != 0) throw python::Raised();
        size_ = view_.itemsize == 4 ? view_.len / 4 : view_.len / 8;
        if (std::strchr("iq", *view_.format)) return;
        PyBuffer_Release(&view_);
        refuse(PyExc_TypeError, "not a column");
    }
    Column(const Column &) = delete;
    Column &operator=(const Column &) = delete;
    ~Column() { PyBuffer_Release(&view_); }

    [[nodiscard]] size_t size() const { return size_; }

    int64_t operator[](size_t row) const {
        return view_.itemsize == 4 ? static_cast<int32_t *>(view_.buf)[row] : static_cast<int64_t *>(view_.buf)[row];
    }

    // The item of a row, which must be an index below `limit`, or -1 if that is `lowest`.
    [[nodiscard]] int64_t index(size_t row, size_t limit, int64_t lowest = 0) const {
        int64_t item = (*this)[row];
        if (item < lowest || item >= int64_t(limit)) refuse(PyExc_IndexError, "an index points nowhere");
        return item;
    }

    void expect_size(size_t rows) const {
        if (size() != rows) refuse(PyExc_ValueError, "columns differ in length");
    }

  private:
    Py_buffer view_{};
    size_t size_ = 0;
};

// As `sum_if_known` in model/sums.py.
inline void add(int64_t &sum, int64_t part) {
    if (sum == UNKNOWN || part == UNKNOWN) sum = UNKNOWN;
    else if (part < 0 || __builtin_add_overflow(sum, part, &sum)) refuse(PyExc_OverflowError, "not a figure");
}

inline PyObject *item_of(PyObject *list, Py_ssize_t index) {
    PyObject *item = PyList_GetItem(list, index);
    if (!item) throw python::Raised();
    return item;
}

inline Text text_of(PyObject *string) {
    Py_ssize_t size = 0;
    const char *bytes = PyUnicode_AsUTF8AndSize(string, &size);
    if (!bytes) throw python::Raised();
    return {bytes, size_t(size)};
}

}  // namespace passtime
