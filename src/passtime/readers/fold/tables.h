// The names and trees that all the processes of a batch share. It is `Names` in model/names.py.
#pragma once

#include <mutex>

#include "fold.h"

namespace passtime {

// Where the nodes of one fold are in the tables.
struct Placement {
    std::vector<int32_t> calls, nesting;
};

// Files are parsed and folded on their own, so the lock is held only once for each distinct name and node.
struct Tables {
    std::mutex lock;
    Names tools, passes, subjects;
    std::set<int32_t> wrappers;
    Tree calls, nesting;

    // Afterwards the fold's tags, marks, stated totals and spans refer to these tables.
    Placement graft(Fold &fold, Text tool) {
        const Trace &trace = fold.trace;
        std::vector<int32_t> pass_labels(trace.passes.size(), NONE), places(trace.subjects.size(), NONE);
        std::vector<const Name *> used;
        used.reserve(places.size());
        for (int32_t old : fold.nesting.labels) {
            if (places[old] != NONE) continue;
            places[old] = used.size();
            used.push_back(&trace.subjects[old]);
        }
        std::unique_lock<std::mutex> held(lock);
        int32_t scope = tools.label(0, tool);

        auto pass = [&](int32_t old) {
            if (pass_labels[old] == NONE) {
                pass_labels[old] = passes.label({trace.passes[old].text, scope, trace.passes[old].hash});
                if (trace.traits[old].is_wrapper) wrappers.insert(pass_labels[old]);
            }
            return pass_labels[old];
        };
        std::vector<int32_t> subject_labels = subjects.labels(used);
        auto subject = [&](int32_t old) { return subject_labels[places[old]]; };
        Placement placement{calls.graft(fold.calls, pass), nesting.graft(fold.nesting, subject)};
        for (int32_t &label : fold.stated.label) label = pass(label);
        held.unlock();

        for (int32_t &node : fold.tags.node) node = placement.calls[node];
        for (int32_t &node : fold.tags.subject_node) node = placement.nesting[node];
        for (auto &[mark, node] : fold.marked) node = placement.calls[node];
        for (Timeline::Row &row : fold.timeline.rows) {
            if (row.node != ROOT) row.node = placement.calls[row.node];
            if (row.subject_node != ROOT) row.subject_node = placement.nesting[row.subject_node];
        }
        return placement;
    }
};

}  // namespace passtime
