// passtime.model._columns. Each function does what its namesake in model/columns.py does.
#include "columns.h"
// Python's header must come first.
#include "collapsing.h"

namespace passtime {
namespace {

using namespace python;
using Figures = std::vector<int64_t>;

Owned add_up(PyObject *arguments) {
    PyObject *keys, *values;
    Py_ssize_t size;
    unpack(arguments, "nO!O!", &size, &PyList_Type, &keys, &PyList_Type, &values);
    Figures sums(size);
    for (Py_ssize_t table = 0; table < PyList_Size(keys); table++) {
        Column key(item_of(keys, table)), value(item_of(values, table));
        value.expect_size(key.size());
        for (size_t row = 0; row < key.size(); row++) add(sums[key.index(row, size)], value[row]);
    }
    return Columns()(sums);
}

Owned add_up_pairs(PyObject *arguments) {
    PyObject *tables;
    unpack(arguments, "O!", &PyList_Type, &tables);
    Pairs pairs;
    std::vector<int32_t> firsts, seconds;
    Figures times, counts;
    for (Py_ssize_t table = 0; table < PyList_Size(tables); table++) {
        PyObject *own = item_of(tables, table);
        Column first(item_of(own, 0)), second(item_of(own, 1)), time(item_of(own, 2)), count(item_of(own, 3));
        for (const Column *each : {&second, &time, &count}) each->expect_size(first.size());
        for (size_t row = 0; row < first.size(); row++) {
            size_t at = pairs.number(int32_t(first[row]), int32_t(second[row]));
            if (at == times.size()) {
                firsts.push_back(int32_t(first[row])), seconds.push_back(int32_t(second[row]));
                times.push_back(0), counts.push_back(0);
            }
            add(times[at], time[row]), add(counts[at], count[row]);
        }
    }
    Columns column;
    return tuple(column(firsts), column(seconds), column(times), column(counts));
}

Owned sums_by_table(PyObject *arguments) {
    PyObject *keys, *values, *given;
    unpack(arguments, "O!O!O", &PyList_Type, &keys, &PyList_Type, &values, &given);
    Column is_chosen(given);
    Figures sums(PyList_Size(keys));
    for (Py_ssize_t table = 0; table < PyList_Size(keys); table++) {
        Column key(item_of(keys, table)), value(item_of(values, table));
        value.expect_size(key.size());
        for (size_t row = 0; row < key.size(); row++)
            if (is_chosen[key.index(row, is_chosen.size())]) add(sums[table], value[row]);
    }
    return Columns()(sums);
}

Owned distinct(PyObject *arguments) {
    PyObject *columns;
    Py_ssize_t size;
    unpack(arguments, "nO!", &size, &PyList_Type, &columns);
    std::vector<char> is_seen(size);
    for (Py_ssize_t table = 0; table < PyList_Size(columns); table++) {
        Column column(item_of(columns, table));
        for (size_t row = 0; row < column.size(); row++) is_seen[column.index(row, size)] = true;
    }
    std::vector<int32_t> seen;
    for (int32_t item = 0; item < size; item++)
        if (is_seen[item]) seen.push_back(item);
    return Columns()(seen);
}

Owned extremes(PyObject *arguments) {
    PyObject *columns;
    unpack(arguments, "O!", &PyList_Type, &columns);
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (Py_ssize_t table = 0; table < PyList_Size(columns); table++) {
        Column column(item_of(columns, table));
        for (size_t row = 0, size = column.size(); row < size; row++)
            least = std::min(least, column[row]), most = std::max(most, column[row]);
    }
    return least > most ? none() : tuple(integer(least), integer(most));
}

// The nodes that are in a group, as a tree of their own.
struct GroupTree {
    std::vector<int32_t> parents, groups;
    Figures flat;

    // A group's cumulative figure has each of its nodes that no other of them is above.
    [[nodiscard]] Figures cumulative(size_t group_count) const {
        auto size = int32_t(parents.size());
        Figures inclusive = flat, sums(group_count);
        std::vector<int32_t> first_child(size + 1, NONE), sibling(size), open(group_count);
        for (int32_t node = size - 1; node >= 0; node--) {
            if (parents[node] != NONE) add(inclusive[parents[node]], inclusive[node]);
            sibling[node] = std::exchange(first_child[parents[node] == NONE ? size : parents[node]], node);
        }
        for (int32_t node = first_child[size]; node != NONE;) {
            if (!open[groups[node]]++) add(sums[groups[node]], inclusive[node]);
            int32_t next = first_child[node];
            for (; next == NONE && node != NONE; node = parents[node]) open[groups[node]]--, next = sibling[node];
            node = next;
        }
        return sums;
    }
};

Owned by_group(PyObject *arguments) {
    PyObject *given[5];
    Py_ssize_t size;
    int counts_all;
    unpack(arguments, "OOOnOOp", &given[0], &given[1], &given[2], &size, &given[3], &given[4], &counts_all);
    Column parents(given[0]), labels(given[1]), groups(given[2]), times(given[3]), counts(given[4]);
    for (const Column *each : {&labels, &times, &counts}) each->expect_size(parents.size());
    GroupTree tree;
    std::vector<int32_t> moved(parents.size());
    Figures flat(size), entries(size);
    for (size_t node = 0; node < parents.size(); node++) {
        int64_t parent = parents.index(node, node, NONE);
        int64_t group = groups.index(labels.index(node, groups.size()), size, NONE);
        int32_t &own = moved[node] = parent == NONE ? NONE : moved[parent];
        if (group != NONE) {
            tree.parents.push_back(own), tree.groups.push_back(int32_t(group)), tree.flat.push_back(0);
            own = int32_t(tree.parents.size() - 1);
        }
        if (own == NONE) continue;
        add(tree.flat[own], times[node]), add(flat[tree.groups[own]], times[node]);
        if (counts_all || group != NONE) add(entries[tree.groups[own]], counts[node]);
    }
    Columns column;
    return tuple(column(flat), column(tree.cumulative(size)), column(entries));
}

Owned collapse(PyObject *arguments) {
    PyObject *names;
    unpack(arguments, "O!", &PyList_Type, &names);
    Names sets;
    std::string room;
    std::vector<int32_t> numbers;
    for (Py_ssize_t index = 0; index < PyList_Size(names); index++) {
        Py_ssize_t size;
        const char *name = PyUnicode_AsUTF8AndSize(item_of(names, index), &size);
        if (!name) throw Raised();
        numbers.push_back(sets.label(0, collapsed(Text(name, size), room)));
    }
    Owned texts = list();
    sets.drain([&](const Name &name) { append(texts, text(name.text)); });
    return tuple(Columns()(numbers), std::move(texts));
}

PyMethodDef FUNCTIONS[] = {
    {"add_up", guarded<add_up>, METH_VARARGS, nullptr},
    {"add_up_pairs", guarded<add_up_pairs>, METH_VARARGS, nullptr},
    {"sums_by_table", guarded<sums_by_table>, METH_VARARGS, nullptr},
    {"distinct", guarded<distinct>, METH_VARARGS, nullptr},
    {"extremes", guarded<extremes>, METH_VARARGS, nullptr},
    {"by_group", guarded<by_group>, METH_VARARGS, nullptr},
    {"collapse", guarded<collapse>, METH_VARARGS, nullptr},
    {},
};

PyModuleDef DEFINITION = {
    PyModuleDef_HEAD_INIT, "_columns", nullptr, 0, FUNCTIONS, nullptr, nullptr, nullptr, nullptr};

}  // namespace
}  // namespace passtime

PyMODINIT_FUNC PyInit__columns() { return PyModule_Create(&passtime::DEFINITION); }
