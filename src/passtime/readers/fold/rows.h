// The tables of model/tables.py, by column.
#pragma once

#include "numbering.h"

namespace passtime {

// A row for each index from 0.
struct Rows {
    std::vector<int64_t> flat_ns, count;

    size_t size() const { return count.size(); }

    void add(size_t row, int64_t ns, int64_t entries) {
        if (row >= size()) resize(2 * row + 1);
        flat_ns[row] += ns;
        count[row] += entries;
    }

    void resize(size_t rows) {
        flat_ns.resize(rows);
        count.resize(rows);
    }
};

// A pair of nodes can have more than one row. A compiler works on one subject at a time, so a small cache
// finds nearly all the repeats, where a table of all pairs would miss the processor's cache for every span.
class Tags {
  public:
    std::vector<int32_t> node, subject_node;
    std::vector<int64_t> flat_ns, count;

    explicit Tags(size_t spans) {
        size_t size = 16;
        while (size < std::min<size_t>(spans, 8192)) size *= 2;
        recent_.resize(size);
        node.reserve(spans);
        subject_node.reserve(spans);
        flat_ns.reserve(spans);
        count.reserve(spans);
    }

    void add(int32_t call, int32_t subject, int64_t ns, int64_t entries) {
        Recent &recent = recent_[mix(joined(call, subject), 0) & (recent_.size() - 1)];
        if (recent.call == call && recent.subject == subject) {
            flat_ns[recent.row] += ns;
            count[recent.row] += entries;
            return;
        }
        recent = {call, subject, uint32_t(node.size())};
        node.push_back(call);
        subject_node.push_back(subject);
        flat_ns.push_back(ns);
        count.push_back(entries);
    }

  private:
    struct Recent {
        int32_t call = NONE, subject = NONE;
        uint32_t row = 0;
    };

    std::vector<Recent> recent_;
};

struct Stated {
    std::vector<int32_t> label;
    std::vector<int64_t> total_ns, count, excess_ns, excess_count;
};

}  // namespace passtime
