// One process as a file tells it, in terms that no longer depend on the format.
#pragma once

#include <optional>
#include <set>

#include "numbering.h"

namespace passtime {

// In the order of `SUBJECT_KINDS` in traces.py.
enum Kind : int32_t { HEADER, TEMPLATE, FUNCTION, MODULE, MACRO, SOURCE_FILE };

// What a subject's count is.
enum class Counting : char {
    ENTRIES,
    ONCE,   // it is one instance of a function, however often it is worked on
    NEVER,  // it is another name for such an instance
};

struct Span {
    int64_t start, end;
    int32_t pass;               // NONE for a header
    int32_t subject : 31;       // or NONE
    uint32_t is_remainder : 1;  // of a span that had to be cut in two, so it is no new entry
};

using Spans = std::vector<Span>;

struct Thread {
    Spans passes, headers;
    std::optional<int64_t> system_id;
};

struct Total {
    int32_t pass;
    int64_t ns, count;
};

// What a pass's name tells about it.
struct Traits {
    bool is_wrapper = false;
    bool keeps_subject = false;  // for all the spans inside it, whatever they name
};

struct Trace {
    Names passes, subjects;
    std::vector<Traits> traits;  // by pass
    std::vector<char> is_void;   // by subject: it turned out to be none
    std::vector<Counting> counting;  // by subject
    std::vector<Thread> threads;
    std::vector<Total> totals;
    int64_t unnamed_ns = 0;  // stated for passes whose names went missing with their spans

    std::string pid, tool, program, file, project, metadata;  // each is empty if the file does not tell
    std::optional<int64_t> epoch_ns;
    std::set<std::string> warnings;

    size_t span_count() const {
        size_t count = 0;
        for (const Thread &thread : threads) count += thread.passes.size();
        return count;
    }

    int32_t pass(Text name) {
        int32_t label = passes.label(0, name);
        if (size_t(label) == traits.size()) {
            check(name.size(), NAME_BYTES);
            traits.emplace_back();
        }
        return label;
    }

    int32_t subject(Kind kind, Text name) {
        // An optimiser runs hundreds of passes in a row on one function.
        if (latest_ != NONE && subjects[latest_].scope == kind && same(subjects[latest_].text, name))
            return latest_;
        latest_ = subjects.label(kind, name);
        if (size_t(latest_) == is_void.size()) {
            check(name.size(), NAME_BYTES);
            is_void.push_back(false);
            counting.push_back(Counting::ENTRIES);
        }
        return latest_;
    }

  private:
    int32_t latest_ = NONE;
};

// Takes a file in parts of any size.
struct Reader {
    virtual ~Reader() = default;
    virtual void feed(Text bytes) = 0;
    // No traces means that the file is not of this format after all.
    virtual std::vector<Trace> close() = 0;
};

}  // namespace passtime
