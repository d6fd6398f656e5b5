// Puts one thread's spans in the order that the fold needs: properly nested, and each after those inside it.
#pragma once

#include <queue>

#include "trace.h"

namespace passtime {

inline bool contains(const Span &outer, const Span &inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

// LLVM and rustc write a span when it ends, so theirs pass this test and are never sorted.
inline bool is_in_order(const Spans &spans) {
    std::vector<const Span *> open;
    open.reserve(64);
    for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
        for (; !open.empty() && !contains(*open.back(), *span); open.pop_back())
            if (span->end > open.back()->start) return false;
        open.push_back(&*span);
    }
    return true;
}

// A span that outlasts the one it began in is cut where that one ends, so both keep all their time:
//
//     A  ======          A  ======
//     B     =======  ->  B     ===|====
//
// Returns whether any did so by more than the rounding of microseconds explains.
inline bool put_in_order(Spans &spans) {
    if (is_in_order(spans)) return false;
    auto begins_later = [](const Span &a, const Span &b) {
        return a.start != b.start ? a.start > b.start : a.end < b.end;
    };
    // Spans are taken from the back, so of two with the same times the one written later is the outer.
    std::stable_sort(spans.begin(), spans.end(), begins_later);
    std::priority_queue<Span, Spans, decltype(begins_later)> remainders(begins_later);
    Spans ordered, open;
    ordered.reserve(spans.size());
    size_t cuts_left = 16 * spans.size() + 100'000;
    bool crossed = false;

    while (!spans.empty() || !remainders.empty()) {
        bool resumes =
            !remainders.empty() && (spans.empty() || !begins_later(remainders.top(), spans.back()));
        Span span = resumes ? remainders.top() : spans.back();
        resumes ? remainders.pop() : spans.pop_back();
        for (; !open.empty() && open.back().end <= span.start; open.pop_back())
            ordered.push_back(open.back());
        if (!open.empty() && span.end > open.back().end) {
            if (!cuts_left--) throw Fault("most spans overlap without nesting, so they are not passes.");
            int64_t cut = open.back().end;
            crossed |= std::min(cut - span.start, span.end - cut) > 1000;
            remainders.push({cut, span.end, span.pass, span.subject, true});
            span.end = cut;
        }
        open.push_back(span);
    }
    ordered.insert(ordered.end(), open.rbegin(), open.rend());
    spans.swap(ordered);
    return crossed;
}

}  // namespace passtime
