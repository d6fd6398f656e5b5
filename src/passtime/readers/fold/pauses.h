// When the threads of a traced process were off the processor. launch/preload/trace_clock.c writes this, as i64s:
//
//     file     the monotonic time from which the trace counts, the calendar's time just before (or 0), records
//     record   thread, two successive readings of its clock, the time queued between them, the time blocked,
//              the mark of the samples of stacks that were taken between them (or 0)
//
// No span begins or ends between the two readings, so the pause is put in the middle, clear of any rounding.
#pragma once

#include <map>
#include <unordered_map>

#include "trace.h"

namespace passtime {

struct Paused {
    int64_t queued_ns = 0, blocked_ns = 0;
};

// Of one thread, on the trace's clock.
class ThreadPauses {
  public:
    // A time and a mark, in order of time.
    std::vector<std::pair<int64_t, int64_t>> marks;

    // In order of time.
    void add(int64_t from, int64_t to, Paused length) {
        from = pauses_.empty() ? from : std::max(from, pauses_.back().end());
        if (length.queued_ns > to - from - length.blocked_ns) return;
        int64_t start = from + (to - from - length.queued_ns - length.blocked_ns) / 2;
        pauses_.push_back({start, length, before(MAX_NS)});
    }

    [[nodiscard]] Paused between(int64_t start, int64_t end) const {
        if (pauses_.empty()) return {};
        Paused first = before(start), last = before(end);
        return {last.queued_ns - first.queued_ns, last.blocked_ns - first.blocked_ns};
    }

  private:
    struct Pause {
        int64_t start;
        Paused length, earlier;

        [[nodiscard]] int64_t end() const { return start + length.queued_ns + length.blocked_ns; }
    };

    [[nodiscard]] Paused before(int64_t time) const {
        // Spans are walked in order, and hundreds of them lie between the same two pauses.
        bool is_same_gap = (begun_ == 0 || pauses_[begun_ - 1].start < time) &&
                           (begun_ == pauses_.size() || time <= pauses_[begun_].start);
        if (!is_same_gap) {
            auto has_begun = [&](const Pause &pause) { return pause.start < time; };
            begun_ = std::partition_point(pauses_.begin(), pauses_.end(), has_begun) - pauses_.begin();
        }
        if (begun_ == 0) return {};
        const Pause &last = pauses_[begun_ - 1];
        int64_t inside = std::min(time, last.end()) - last.start, queued = std::min(inside, last.length.queued_ns);
        return {last.earlier.queued_ns + queued, last.earlier.blocked_ns + inside - queued};
    }

    std::vector<Pause> pauses_;
    mutable size_t begun_ = 0;  // how many had begun at the time that was last asked for
};

class Pauses {
  public:
    bool leaves_out_blocked = false;

    Pauses() = default;

    Pauses(Text file, const Trace &trace, bool cpu_only) : leaves_out_blocked(cpu_only) {
        if (file.size() < HEADER_BYTES) return;
        int64_t origin = number(file, 0), calendar = number(file, 1);
        if (calendar != 0 && trace.epoch_ns) origin += in_range(*trace.epoch_ns - calendar / 1000 * 1000);
        for (file.remove_prefix(HEADER_BYTES); file.size() >= RECORD_BYTES; file.remove_prefix(RECORD_BYTES)) {
            int64_t thread = number(file, 0), from = in_range(number(file, 1) - origin);
            int64_t to = in_range(number(file, 2) - origin);
            threads_[thread].add(from, to, {number(file, 3), number(file, 4)});
            if (int64_t mark = number(file, 5)) threads_[thread].marks.emplace_back(from + (to - from) / 2, mark);
            readers_[from] = readers_[to] = thread;
        }
    }

    // rustc numbers its threads itself. But its times are exact, so a reading tells whose it is.
    [[nodiscard]] const ThreadPauses &of(const Thread &thread) const {
        if (threads_.empty()) return none_;
        if (thread.system_id) return by_id(*thread.system_id);
        for (const Span &span : thread.passes)
            for (int64_t time : {span.start, span.end})
                if (auto reader = readers_.find(time); reader != readers_.end()) return by_id(reader->second);
        return none_;
    }

  private:
    static constexpr size_t HEADER_BYTES = 2 * sizeof(int64_t), RECORD_BYTES = 6 * sizeof(int64_t);

    static int64_t number(Text bytes, size_t index) {
        auto value = load<int64_t>(bytes.data() + index * sizeof(int64_t));
        if (value < 0 || value > MAX_NS) throw Fault("the record of its pauses is damaged.");
        return value;
    }

    [[nodiscard]] const ThreadPauses &by_id(int64_t thread) const {
        auto found = threads_.find(thread);
        return found == threads_.end() ? none_ : found->second;
    }

    std::map<int64_t, ThreadPauses> threads_;
    std::unordered_map<int64_t, int64_t> readers_;  // from a time to the thread that read it
    ThreadPauses none_;
};

}  // namespace passtime
