// Bounds the subjects of one process. Each kind keeps its costliest, and the others become one.
#pragma once

#include <numeric>

#include "trace.h"

namespace passtime {

constexpr Text OTHERS[] = {"(other headers)", "(other templates)", "(other functions)",
                           "(other modules)", "(other macros)",    "(other files)"};

template <typename Visit>
void for_spans_with_subjects(Trace &trace, Visit visit) {
    for (Thread &thread : trace.threads)
        for (Spans *spans : {&thread.passes, &thread.headers})
            for (Span &span : *spans)
                if (span.subject != NONE && !trace.is_void[span.subject]) visit(span);
}

// No span is dropped, so the times of passes, and of the subjects that stay, are as without a bound.
// Returns whether any subject was folded.
inline bool bound_subjects(Trace &trace, size_t limit) {
    size_t count = trace.subjects.size();
    if (count <= limit) return false;
    std::vector<double> costs(count);
    for_spans_with_subjects(trace, [&](Span &span) { costs[span.subject] += span.end - span.start; });
    std::vector<int32_t> order(count), targets(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return costs[a] > costs[b]; });
    size_t seen[std::size(OTHERS)] = {};
    bool has_folded = false;
    for (int32_t subject : order) {
        Kind kind = Kind(trace.subjects[subject].scope);
        bool stays = trace.is_void[subject] || seen[kind]++ < limit;
        targets[subject] = stays ? subject : trace.subject(kind, OTHERS[kind]);
        has_folded |= !stays;
    }
    for_spans_with_subjects(trace, [&](Span &span) { span.subject = targets[span.subject]; });
    return has_folded;
}

}  // namespace passtime
