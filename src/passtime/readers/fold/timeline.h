// The longest spans of one process. It is `Spans` in model/tables.py.
#pragma once

#include <algorithm>

#include "numbering.h"

namespace passtime {

class Timeline {
  public:
    struct Row {
        int32_t thread, node, subject_node;
        int64_t start_ns, duration_ns;
    };

    const size_t limit;
    std::vector<Row> rows;
    int64_t left_out = 0;

    explicit Timeline(size_t most) : limit(most) {}

    // A span must come before those inside it, so that of two equally long ones the outer is kept.
    void add(const Row &row) {
        if (row.duration_ns <= too_short_ns_) {
            left_out++;
            return;
        }
        rows.push_back(row);
        if (rows.size() == 2 * limit) cut();
    }

    void finish(int64_t origin_ns) {
        cut();
        for (Row &row : rows) row.start_ns -= origin_ns;
    }

    template <typename Number>
    std::vector<Number> column(Number Row::*field) const {
        std::vector<Number> numbers;
        numbers.reserve(rows.size());
        for (const Row &row : rows) numbers.push_back(row.*field);
        return numbers;
    }

  private:
    void cut() {
        if (rows.size() <= limit) return;
        std::stable_sort(rows.begin(), rows.end(),
                         [](const Row &a, const Row &b) { return a.duration_ns > b.duration_ns; });
        left_out += rows.size() - limit;
        rows.resize(limit);
        too_short_ns_ = rows.back().duration_ns;
    }

    int64_t too_short_ns_ = -1;
};

}  // namespace passtime
