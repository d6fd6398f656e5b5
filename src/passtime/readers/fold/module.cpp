// passtime.readers._fold. Its stub, _fold.pyi, says what each function does.
#include "python.h"
// Python's header must come first.
#include "chrome.h"
#include "entries.h"
#include "heap.h"
#include "rustc.h"
#include "tables.h"

namespace passtime {
namespace {

using namespace python;

Owned new_tables(PyObject *) { return capsule(std::make_unique<Tables>()); }

Owned chrome_reader(PyObject *arguments) {
    int by_pid;
    unpack(arguments, "p", &by_pid);
    return capsule<Reader>(std::make_unique<ChromeReader>(by_pid));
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

Owned close(PyObject *arguments) {
    PyObject *held;
    Py_ssize_t span_limit, subject_limit, size;
    const char *pauses;
    int cpu_only;
    unpack(arguments, "Onny#p", &held, &span_limit, &subject_limit, &pauses, &size, &cpu_only);
    Reader &reader = inside<Reader>(held);
    auto folds =
        without_gil([&] { return fold_all(reader, span_limit, subject_limit, Text(pauses, size), cpu_only); });
    Owned described = list();
    for (auto &fold : folds) append(described, describe(std::move(fold)));
    return described;
}

Owned graft(PyObject *arguments) {
    PyObject *held_tables, *held_fold;
    const char *tool;
    Py_ssize_t size;
    unpack(arguments, "OOs#", &held_tables, &held_fold, &tool, &size);
    Tables &tables = inside<Tables>(held_tables);
    Fold &fold = inside<Fold>(held_fold);
    Placement placed = without_gil([&] { return tables.graft(fold, Text(tool, size)); });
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

Owned copy_from(const Names &names, size_t first) {
    Owned texts = list();
    std::vector<int32_t> scopes;
    for (size_t label = first; label < names.size(); label++) {
        append(texts, text(names[label].text));
        scopes.push_back(names[label].scope);
    }
    return tuple(Columns()(scopes), std::move(texts));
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
    Owned texts = list();
    std::vector<int32_t> scopes;
    size_t moved_bytes = 0;
    names.drain([&](const Name &name) {
        if ((moved_bytes += name.text.size()) > 16 << 20) {
            return_free_memory();
            moved_bytes = 0;
        }
        append(texts, text(name.text));
        scopes.push_back(name.scope);
    });
    return tuple(Columns()(scopes), std::move(texts));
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
    return tuple(drain(tables.tools), drain(tables.passes), drain(tables.subjects), Columns()(wrappers),
                 std::move(calls), std::move(nesting));
}

PyMethodDef FUNCTIONS[] = {
    {"new_tables", guarded<new_tables>, METH_NOARGS, nullptr},
    {"chrome_reader", guarded<chrome_reader>, METH_VARARGS, nullptr},
    {"entries_reader", guarded<entries_reader>, METH_NOARGS, nullptr},
    {"rustc_reader", guarded<rustc_reader>, METH_NOARGS, nullptr},
    {"feed", guarded<feed>, METH_VARARGS, nullptr},
    {"close", guarded<close>, METH_VARARGS, nullptr},
    {"graft", guarded<graft>, METH_VARARGS, nullptr},
    {"spans", guarded<spans>, METH_VARARGS, nullptr},
    {"blocked", guarded<blocked>, METH_VARARGS, nullptr},
    {"marked", guarded<marked>, METH_VARARGS, nullptr},
    {"names_from", guarded<names_from>, METH_VARARGS, nullptr},
    {"take_names", guarded<take_names>, METH_VARARGS, nullptr},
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
