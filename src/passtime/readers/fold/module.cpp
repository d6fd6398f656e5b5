// passtime.readers._fold. Its stub, _fold.pyi, says what each function does.
#include "python.h"
// Python's header must come first.
#include "../../model/native/columns.h"
#include "chrome.h"
#include "collapsing.h"
#include "entries.h"
#include "files.h"
#include "rustc.h"
#include "tables.h"

namespace passtime {
namespace {

using namespace python;

Owned new_tables(PyObject *) { return capsule(std::make_unique<Tables>()); }

Owned chrome_reader(PyObject *arguments) {
    int by_pid;
    Py_ssize_t size;
    unpack(arguments, "pn", &by_pid, &size);
    auto reader = std::make_unique<ChromeReader>(by_pid);
    reader->expect(size);
    return capsule<Reader>(std::move(reader));
}

Owned entries_reader(PyObject *) { return capsule<Reader>(std::make_unique<EntriesReader>()); }

Owned rustc_reader(PyObject *) { return capsule<Reader>(std::make_unique<RustcReader>()); }

Owned feed(PyObject *arguments) {
    PyObject *held;
    const char *bytes;
    Py_ssize_t size;
    unpack(arguments, "Oy#", &held, &bytes, &size);
    Reader &reader = inside<Reader>(held);
    without_gil([&] { reader.feed(Text(bytes, size)); });
    return none();
}

Owned feed_file(PyObject *arguments) {
    PyObject *held;
    int file;
    long long offset;
    unpack(arguments, "OiL", &held, &file, &offset);
    Reader &reader = inside<Reader>(held);
    int error = without_gil([&] { return feed_from(file, offset, reader); });
    return (errno = error) ? owned(PyErr_SetFromErrno(PyExc_OSError)) : none();
}

Owned describe(std::unique_ptr<Fold> fold) {
    const Fold &own = *fold;
    const Trace &trace = own.trace;
    Owned warnings = list();
    for (const std::string &warning : trace.warnings) append(warnings, text(warning));
    return tuple(capsule(std::move(fold)), text(trace.pid), text(trace.tool), text(trace.program),
                 text(trace.file), text(trace.project), text(trace.metadata),
                 trace.epoch_ns ? integer(*trace.epoch_ns) : none(), integer(own.start), integer(own.end),
                 integer(own.hidden_ns), std::move(warnings));
}

Owned describe(Folds &folds) {
    Owned described = list();
    for (auto &fold : folds) append(described, describe(std::move(fold)));
    return described;
}

Owned close(PyObject *arguments) {
    PyObject *held;
    Py_ssize_t span_limit, subject_limit, size;
    const char *pauses;
    int cpu_only;
    unpack(arguments, "Onny#p", &held, &span_limit, &subject_limit, &pauses, &size, &cpu_only);
    Reader &reader = inside<Reader>(held);
    auto folds =
        without_gil([&] { return fold_all(reader, span_limit, subject_limit, Text(pauses, size), cpu_only); });
    return describe(folds);
}

Owned fold_files(PyObject *arguments) {
    PyObject *given;
    Py_ssize_t span_limit, subject_limit;
    unpack(arguments, "O!nn", &PyList_Type, &given, &span_limit, &subject_limit);
    std::vector<std::pair<const char *, Py_ssize_t>> files(PyList_Size(given));
    for (size_t at = 0; at < files.size(); at++) unpack(item_of(given, at), "yn", &files[at].first, &files[at].second);
    std::vector<Folds> folds;
    without_gil([&] {
        for (auto [path, size] : files) folds.push_back(fold_file(path, size, span_limit, subject_limit));
    });
    Owned described = list();
    for (Folds &each : folds) append(described, describe(each));
    return described;
}

Owned tables_of(const Fold &fold, const Placement &placed) {
    const Rows &subjects = fold.subject_rows;
    const Tags &tags = fold.tags;
    const Stated &stated = fold.stated;
    Columns column;
    return tuple(
        tuple(column(placed.calls), column(fold.call_rows.flat_ns), column(fold.call_rows.count)),
        tuple(column(placed.nesting), column.narrow(subjects.flat_ns), column.narrow(subjects.count)),
        tuple(column(tags.node), column(tags.subject_node), column.narrow(tags.flat_ns),
              column.narrow(tags.count)),
        tuple(column(stated.label), column.narrow(stated.total_ns), column.narrow(stated.count),
              column.narrow(stated.excess_ns), column.narrow(stated.excess_count)));
}

Owned graft(PyObject *arguments) {
    PyObject *held, *given;
    unpack(arguments, "OO!", &held, &PyList_Type, &given);
    Tables &tables = inside<Tables>(held);
    std::vector<std::pair<Fold *, Text>> folds;
    for (Py_ssize_t at = 0; at < PyList_Size(given); at++) {
        PyObject *fold, *tool;
        unpack(item_of(given, at), "OU", &fold, &tool);
        folds.emplace_back(&inside<Fold>(fold), text_of(tool));
    }
    std::vector<Placement> placed;
    without_gil([&] {
        for (auto [fold, tool] : folds) placed.push_back(tables.graft(*fold, tool));
    });
    Owned all = list();
    for (size_t at = 0; at < folds.size(); at++) append(all, tables_of(*folds[at].first, placed[at]));
    return all;
}

Owned spans(PyObject *arguments) {
    PyObject *held;
    unpack(arguments, "O", &held);
    const Timeline &timeline = inside<Fold>(held).timeline;
    using Row = Timeline::Row;
    auto column = [&, make = Columns()](auto field) { return make(timeline.column(field)); };
    return tuple(tuple(column(&Row::thread), column(&Row::node), column(&Row::subject_node),
                       column(&Row::start_ns), column(&Row::duration_ns)),
                 integer(timeline.left_out));
}

Owned blocked(PyObject *arguments) {
    PyObject *held;
    unpack(arguments, "O", &held);
    return Columns()(inside<Fold>(held).blocked_ns);
}

Owned marked(PyObject *arguments) {
    PyObject *held;
    unpack(arguments, "O", &held);
    std::vector<int64_t> marks;
    std::vector<int32_t> nodes;
    for (auto [mark, node] : inside<Fold>(held).marked) marks.push_back(mark), nodes.push_back(node);
    Columns column;
    return tuple(column(marks), column(nodes));
}

Owned scopes_from(const Names &names, size_t first) {
    std::vector<int32_t> scopes;
    for (size_t label = first; label < names.size(); label++) scopes.push_back(names[label].scope);
    return Columns()(scopes);
}

Owned copy_from(const Names &names, size_t first) {
    Owned texts = list();
    for (size_t label = first; label < names.size(); label++) append(texts, text(names[label].text));
    return tuple(scopes_from(names, first), std::move(texts));
}

Owned copy_from(const Tree &tree, size_t first) {
    auto rest = [&, column = Columns()](const std::vector<int32_t> &all) {
        return column(std::vector<int32_t>(all.begin() + std::min(first, all.size()), all.end()));
    };
    return tuple(rest(tree.parents), rest(tree.labels));
}

Owned names_from(PyObject *arguments) {
    PyObject *held;
    Py_ssize_t passes, subjects, calls, nesting;
    unpack(arguments, "Onnnn", &held, &passes, &subjects, &calls, &nesting);
    Tables &tables = inside<Tables>(held);
    auto locked = without_gil([&] { return std::unique_lock<std::mutex>(tables.lock); });
    std::vector<int32_t> wrappers(tables.wrappers.lower_bound(passes), tables.wrappers.end());
    return tuple(copy_from(tables.tools, 0), copy_from(tables.passes, passes),
                 copy_from(tables.subjects, subjects), Columns()(wrappers), copy_from(tables.calls, calls),
                 copy_from(tables.nesting, nesting));
}

Owned drain(Names &names) {
    Owned scopes = scopes_from(names, 0);
    return tuple(std::move(scopes), drained(names));
}

Owned drain(Tree &tree) {
    Tree whole = std::exchange(tree, Tree());
    Columns column;
    return tuple(column(whole.parents), column(whole.labels));
}

Owned take_names(PyObject *arguments) {
    PyObject *held;
    unpack(arguments, "O", &held);
    Tables &tables = inside<Tables>(held);
    std::lock_guard<std::mutex> locked(tables.lock);
    std::vector<int32_t> wrappers(tables.wrappers.begin(), tables.wrappers.end());
    tables.wrappers.clear();
    Owned calls = drain(tables.calls), nesting = drain(tables.nesting);
    Owned kinds = scopes_from(tables.subjects, 0);
    Owned subjects = tuple(std::move(kinds), capsule(std::make_unique<Names>(std::exchange(tables.subjects, {}))));
    return tuple(drain(tables.tools), drain(tables.passes), std::move(subjects), Columns()(wrappers),
                 std::move(calls), std::move(nesting));
}

template <typename Take>
void for_texts(PyObject *arguments, Take take) {
    PyObject *held, *given;
    unpack(arguments, "OO", &held, &given);
    const Names &names = inside<Names>(held);
    Column labels(given);
    for (size_t row = 0; row < labels.size(); row++) take(names[labels.index(row, names.size())].text);
}

Owned some_texts(PyObject *arguments) {
    Owned texts = list();
    for_texts(arguments, [&](Text name) { append(texts, text(name)); });
    return texts;
}

Owned collapse_texts(PyObject *arguments) {
    Sets sets;
    for_texts(arguments, [&](Text name) { sets.add(name); });
    return tuple(Columns()(sets.numbers), drained(sets.names));
}

Owned drain_texts(PyObject *arguments) {
    PyObject *held;
    unpack(arguments, "O", &held);
    return drained(inside<Names>(held));
}

PyMethodDef FUNCTIONS[] = {
    {"new_tables", guarded<new_tables>, METH_NOARGS, nullptr},
    {"chrome_reader", guarded<chrome_reader>, METH_VARARGS, nullptr},
    {"entries_reader", guarded<entries_reader>, METH_NOARGS, nullptr},
    {"rustc_reader", guarded<rustc_reader>, METH_NOARGS, nullptr},
    {"feed", guarded<feed>, METH_VARARGS, nullptr},
    {"feed_file", guarded<feed_file>, METH_VARARGS, nullptr},
    {"close", guarded<close>, METH_VARARGS, nullptr},
    {"fold_files", guarded<fold_files>, METH_VARARGS, nullptr},
    {"graft", guarded<graft>, METH_VARARGS, nullptr},
    {"spans", guarded<spans>, METH_VARARGS, nullptr},
    {"blocked", guarded<blocked>, METH_VARARGS, nullptr},
    {"marked", guarded<marked>, METH_VARARGS, nullptr},
    {"names_from", guarded<names_from>, METH_VARARGS, nullptr},
    {"take_names", guarded<take_names>, METH_VARARGS, nullptr},
    {"some_texts", guarded<some_texts>, METH_VARARGS, nullptr},
    {"collapse_texts", guarded<collapse_texts>, METH_VARARGS, nullptr},
    {"drain_texts", guarded<drain_texts>, METH_VARARGS, nullptr},
    {},
};

PyModuleDef DEFINITION = {
    PyModuleDef_HEAD_INIT, "_fold", nullptr, 0, FUNCTIONS, nullptr, nullptr, nullptr, nullptr};

}  // namespace
}  // namespace passtime

PyMODINIT_FUNC PyInit__fold() {
    passtime::keep_free_memory();
    return PyModule_Create(&passtime::DEFINITION);
}
