// passtime.model._columns. Each function does what its namesake in model/columns.py does.
#include "columns.h"
// Python's header must come first.
#include "../../readers/fold/collapsing.h"
#include "../../readers/fold/tree.h"

#include <queue>
#include <unordered_map>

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

Owned sums_by_group(PyObject *arguments) {
    PyObject *given[3];
    unpack(arguments, "OOO", &given[0], &given[1], &given[2]);
    Column keys(given[0]), values(given[1]), groups(given[2]);
    values.expect_size(keys.size());
    Pairs places;
    std::vector<int32_t> found;
    Figures sums;
    for (size_t row = 0, at = 0; row < keys.size(); row++) {
        auto group = int32_t(groups[keys.index(row, groups.size())]);
        if (group == NONE) continue;
        if (sums.empty() || found[at] != group) at = places.number(group, 0);
        if (at == sums.size()) found.push_back(group), sums.push_back(0);
        add(sums[at], values[row]);
    }
    Columns column;
    return tuple(column(found), column(sums));
}

Owned where(PyObject *arguments) {
    PyObject *given[3];
    unpack(arguments, "OOO", &given[0], &given[1], &given[2]);
    Column column(given[0]), keys(given[1]), is_chosen(given[2]);
    column.expect_size(keys.size());
    Figures kept(keys.size());
    size_t count = 0;
    for (size_t row = 0; row < keys.size(); row++) {
        kept[count] = column[row];
        count += is_chosen[keys.index(row, is_chosen.size())] != 0;
    }
    kept.resize(count);
    return Columns().narrow(kept);
}

Owned looked_up(PyObject *arguments) {
    PyObject *given[2];
    unpack(arguments, "OO", &given[0], &given[1]);
    Column keys(given[0]), table(given[1]);
    Figures found(keys.size());
    for (size_t row = 0; row < keys.size(); row++) {
        int64_t key = keys.index(row, table.size(), table.size() ? NONE : 0);
        found[row] = table[key == NONE ? table.size() - 1 : key];
    }
    return Columns().narrow(found);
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

Owned scatter(PyObject *arguments) {
    PyObject *given[2];
    Py_ssize_t size;
    unpack(arguments, "nOO", &size, &given[0], &given[1]);
    Column labels(given[0]), groups(given[1]);
    groups.expect_size(labels.size());
    std::vector<int32_t> found(size, NONE);
    for (size_t row = 0; row < labels.size(); row++) found[labels.index(row, size)] = int32_t(groups[row]);
    return Columns()(found);
}

Owned restrict(PyObject *arguments) {
    PyObject *given[5];
    int counts_all;
    unpack(arguments, "OOOOOp", &given[0], &given[1], &given[2], &given[3], &given[4], &counts_all);
    Column parents(given[0]), labels(given[1]), groups(given[2]), times(given[3]), counts(given[4]);
    for (const Column *each : {&labels, &times, &counts}) each->expect_size(parents.size());
    std::vector<int32_t> moved(parents.size()), new_parents, new_groups;
    Figures new_times, new_counts;
    for (size_t node = 0; node < parents.size(); node++) {
        int64_t parent = parents.index(node, node, NONE), group = groups[labels.index(node, groups.size())];
        int32_t &own = moved[node] = parent == NONE ? NONE : moved[parent];
        if (group != NONE) {
            new_parents.push_back(own), new_groups.push_back(int32_t(group));
            new_times.push_back(0), new_counts.push_back(0);
            own = int32_t(new_parents.size() - 1);
        }
        if (own == NONE) continue;
        add(new_times[own], times[node]);
        if (counts_all || group != NONE) add(new_counts[own], counts[node]);
    }
    Columns column;
    return tuple(column(moved), column(new_parents), column(new_groups), column(new_times), column(new_counts));
}

Owned joined_paths(PyObject *arguments) {
    PyObject *given[2];
    unpack(arguments, "OO", &given[0], &given[1]);
    Column parents(given[0]), labels(given[1]);
    labels.expect_size(parents.size());
    Tree tree;
    std::vector<int32_t> moved(parents.size());
    for (size_t node = 0; node < parents.size(); node++) {
        int64_t parent = parents.index(node, node, NONE);
        moved[node] = tree.child(parent == NONE ? NONE : moved[parent], int32_t(labels.index(node, INT32_MAX)));
    }
    Columns column;
    return tuple(column(moved), column(tree.parents), column(tree.labels));
}

// Depth first, so that a label counts only where it is not open already.
Owned cumulative(PyObject *arguments) {
    PyObject *given[3];
    Py_ssize_t label_count;
    unpack(arguments, "OOOn", &given[0], &given[1], &given[2], &label_count);
    Column parents(given[0]), labels(given[1]), times(given[2]);
    labels.expect_size(parents.size()), times.expect_size(parents.size());
    auto size = int64_t(parents.size());
    Figures inclusive(size), sums(label_count);
    std::vector<int32_t> first_child(size + 1, NONE), sibling(size), open(label_count);
    for (int64_t node = size - 1; node >= 0; node--) {
        int64_t parent = parents.index(node, node, NONE);
        add(inclusive[node], times[node]);
        if (parent != NONE) add(inclusive[parent], inclusive[node]);
        sibling[node] = std::exchange(first_child[parent == NONE ? size : parent], int32_t(node));
    }
    for (int64_t node = first_child[size]; node != NONE;) {
        if (int64_t label = labels.index(node, label_count); !open[label]++) add(sums[label], inclusive[node]);
        int64_t next = first_child[node];
        for (; next == NONE && node != NONE; node = parents[node]) open[labels[node]]--, next = sibling[node];
        node = next;
    }
    return Columns()(sums);
}

Owned positions(PyObject *arguments) {
    PyObject *texts, *latest = nullptr;
    unpack(arguments, "O!", &PyList_Type, &texts);
    Names distinct;
    std::vector<std::vector<int32_t>> found;
    for (Py_ssize_t at = 0, size = PyList_Size(texts), label = 0; at < size; at++) {
        if (PyObject *text = item_of(texts, at); text != std::exchange(latest, text)) {
            label = distinct.label(0, text_of(text));
            found.resize(distinct.size());
        }
        found[label].push_back(int32_t(at));
    }
    Owned result = owned(PyDict_New());
    for (size_t label = 0; label < found.size(); label++)
        if (PyDict_SetItem(result.get(), text(distinct[label].text).get(), Columns()(found[label]).get()))
            throw Raised();
    return result;
}

Owned collapse(PyObject *arguments) {
    PyObject *names;
    unpack(arguments, "O!", &PyList_Type, &names);
    Sets sets;
    for (Py_ssize_t index = 0; index < PyList_Size(names); index++) sets.add(text_of(item_of(names, index)));
    return tuple(Columns()(sets.numbers), drained(sets.names));
}

// Keeps so many of the largest items.
template <typename Item>
class Largest {
  public:
    explicit Largest(Py_ssize_t most) : most_(std::max<Py_ssize_t>(most, 0)) {}

    void add(Item item) {
        if (items_.size() == most_ && reaches(item)) items_.pop();
        if (items_.size() < most_) items_.push(item);
    }

    [[nodiscard]] bool reaches(Item item) const { return !items_.empty() && item >= items_.top(); }

  private:
    size_t most_;
    std::priority_queue<Item, std::vector<Item>, std::greater<>> items_;
};

Owned leading(PyObject *arguments) {
    PyObject *given;
    Py_ssize_t most;
    unpack(arguments, "On", &given, &most);
    Column column(given);
    Largest<int64_t> largest(most);
    for (size_t row = 0; row < column.size(); row++) largest.add(column[row]);
    std::vector<int32_t> rows;
    for (size_t row = 0; row < column.size(); row++)
        if (largest.reaches(column[row])) rows.push_back(int32_t(row));
    return Columns()(rows);
}

Owned leading_in_groups(PyObject *arguments) {
    PyObject *given[3];
    Py_ssize_t most;
    unpack(arguments, "OOOn", &given[0], &given[1], &given[2], &most);
    Column groups(given[0]), counts(given[1]), times(given[2]);
    counts.expect_size(groups.size()), times.expect_size(groups.size());
    using Rank = std::pair<int64_t, int64_t>;
    auto rank = [&](size_t row) { return Rank(std::max<int64_t>(counts[row], 0), times[row]); };
    std::unordered_map<int64_t, Largest<Rank>> largest;
    std::vector<int32_t> rows;
    for (size_t row = 0; row < groups.size(); row++) {
        if (groups[row] == NONE || !counts[row]) continue;
        largest.try_emplace(groups[row], most).first->second.add(rank(row));
        rows.push_back(int32_t(row));
    }
    auto trails = [&](int32_t row) { return !largest.at(groups[row]).reaches(rank(row)); };
    rows.erase(std::remove_if(rows.begin(), rows.end(), trails), rows.end());
    return Columns()(rows);
}

Owned rows_with_any(PyObject *arguments) {
    PyObject *given[2];
    unpack(arguments, "OO", &given[0], &given[1]);
    Column first(given[0]), second(given[1]);
    second.expect_size(first.size());
    int64_t count = 0;
    for (size_t row = 0; row < first.size(); row++) count += (first[row] | second[row]) != 0;
    return integer(count);
}

Owned numbered(PyObject *arguments) {
    PyObject *given;
    Py_ssize_t size;
    unpack(arguments, "nO", &size, &given);
    Column labels(given);
    std::vector<int32_t> found(size, NONE);
    for (size_t row = 0; row < labels.size(); row++) found[labels.index(row, size)] = int32_t(row);
    return Columns()(found);
}

PyMethodDef FUNCTIONS[] = {
    {"add_up", guarded<add_up>, METH_VARARGS, nullptr},
    {"add_up_pairs", guarded<add_up_pairs>, METH_VARARGS, nullptr},
    {"sums_by_table", guarded<sums_by_table>, METH_VARARGS, nullptr},
    {"sums_by_group", guarded<sums_by_group>, METH_VARARGS, nullptr},
    {"where", guarded<where>, METH_VARARGS, nullptr},
    {"looked_up", guarded<looked_up>, METH_VARARGS, nullptr},
    {"distinct", guarded<distinct>, METH_VARARGS, nullptr},
    {"extremes", guarded<extremes>, METH_VARARGS, nullptr},
    {"scatter", guarded<scatter>, METH_VARARGS, nullptr},
    {"restrict", guarded<restrict>, METH_VARARGS, nullptr},
    {"cumulative", guarded<cumulative>, METH_VARARGS, nullptr},
    {"positions", guarded<positions>, METH_VARARGS, nullptr},
    {"collapse", guarded<collapse>, METH_VARARGS, nullptr},
    {"leading", guarded<leading>, METH_VARARGS, nullptr},
    {"leading_in_groups", guarded<leading_in_groups>, METH_VARARGS, nullptr},
    {"joined_paths", guarded<joined_paths>, METH_VARARGS, nullptr},
    {"rows_with_any", guarded<rows_with_any>, METH_VARARGS, nullptr},
    {"numbered", guarded<numbered>, METH_VARARGS, nullptr},
    {},
};

PyModuleDef DEFINITION = {
    PyModuleDef_HEAD_INIT, "_columns", nullptr, 0, FUNCTIONS, nullptr, nullptr, nullptr, nullptr};

}  // namespace
}  // namespace passtime

PyMODINIT_FUNC PyInit__columns() { return PyModule_Create(&passtime::DEFINITION); }
