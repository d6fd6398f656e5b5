// What the paths in a trace of the TypeScript compiler mean.
#pragma once

#include <map>
#include <numeric>

#include "bound.h"
#include "llvm.h"

namespace passtime::tsc {

constexpr Text PROGRAM = "tsc";

inline void take_path(Trace &trace, Text pass, Text path, Span &span) {
    if (pass == "createProgram")
        trace.project = path;
    else
        span.subject = trace.subject(SOURCE_FILE, path);
}

// The parser of tsc 5 names a file as the command line did, and later passes by its absolute path. The trace lacks
// the working directory, so a relative path joins the absolute one that ends in it, if there is just one.
inline void join_relative_paths(Trace &trace) {
    std::map<std::string, int32_t> absolute;  // spelled backwards
    std::vector<int32_t> targets(trace.subjects.size());
    std::iota(targets.begin(), targets.end(), 0);
    for (int32_t subject : targets)
        if (Text path = trace.subjects[subject].text; llvm::starts_with(path, "/"))
            absolute.emplace(std::string(path.rbegin(), path.rend()), subject);
    for (int32_t &target : targets) {
        Text path = trace.subjects[target].text;
        while (llvm::starts_with(path, "./") || llvm::starts_with(path, "../")) path.remove_prefix(path.find('/') + 1);
        std::string ending = std::string(path.rbegin(), path.rend()) + '/';
        auto fits = [&](auto entry) { return entry != absolute.end() && llvm::starts_with(entry->first, ending); };
        if (auto first = absolute.lower_bound(ending); fits(first) && !fits(std::next(first))) target = first->second;
    }
    for_spans_with_subjects(trace, [&](Span &span) { span.subject = targets[span.subject]; });
}

}  // namespace passtime::tsc
