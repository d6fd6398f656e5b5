// From one process's spans to the rows of model/tables.py, over trees of the process's own.
#pragma once

#include <utility>

#include "bound.h"
#include "nesting.h"
#include "pauses.h"
#include "rows.h"
#include "timeline.h"
#include "tree.h"

namespace passtime {

class Fold {
  public:
    Trace trace;
    Tree calls, nesting;
    Rows call_rows, subject_rows;  // by node
    // By call node, the time that was spent blocked. Its flat time has it, unless the clock is the processor's.
    std::vector<int64_t> blocked_ns;
    std::map<int64_t, int32_t> marked;  // from the mark of a sample to the call node that was open
    Tags tags;
    Stated stated;
    Timeline timeline;
    int64_t start = MAX_NS, end = -MAX_NS;
    int64_t hidden_ns = 0;  // in spans that were too short to be written

    Fold(Trace whole, size_t span_limit, const Pauses &pauses)
        : trace(std::move(whole)),
          tags(trace.span_count()),
          timeline(span_limit),
          passes_(trace.passes.size()),
          open_subjects_(trace.subjects.size()),
          leaves_out_blocked_(pauses.leaves_out_blocked) {
        for (Thread &thread : trace.threads) {
            if (put_in_order(thread.passes))
                trace.warnings.insert(
                    "Some spans of one thread overlap without nesting. "
                    "The one that began later is taken to be the inner.");
            put_in_order(thread.headers);
            pauses_ = &pauses.of(thread);
            walk(thread.passes);
            walk(thread.headers);
            thread = Thread();
            thread_++;
        }
        call_rows.resize(calls.size());
        blocked_ns.resize(calls.size());
        subject_rows.resize(nesting.size());
        if (start > end) start = end = 0;
        timeline.finish(start);
        add_totals();
    }

  private:
    struct Frame {
        const Span *span;
        int64_t flat_ns, blocked_ns;
        int32_t node = ROOT, subject_node = ROOT;
        int32_t entered = NONE;  // the subject that this span made the innermost
        bool keeps_subject = false;

        Frame(const Span *opened, int64_t ns, int64_t blocked) : span(opened), flat_ns(ns), blocked_ns(blocked) {}
    };

    struct PassSums {
        int64_t cumulative_ns = 0, left_out_ns = 0, count = 0;
        int32_t open = 0;
    };

    // Backwards, so that every span comes before those inside it.
    void walk(const Spans &spans) {
        for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
            while (!stack_.empty() && !contains(*stack_.back().span, *span)) leave();
            enter(*span);
        }
        while (!stack_.empty()) leave();
    }

    void enter(const Span &span) {
        int64_t duration = span.end - span.start;
        Paused paused = pauses_->between(span.start, span.end);
        int64_t cost = duration - paused.queued_ns - (leaves_out_blocked_ ? paused.blocked_ns : 0);
        Frame &frame = stack_.emplace_back(&span, cost, paused.blocked_ns);
        if (stack_.size() == 1) {
            start = std::min(start, span.start);
            end = std::max(end, span.end);
            outermost_ns_ = in_range(outermost_ns_ + in_range(duration));
        } else {
            check(stack_.size(), DEPTH);
            Frame &outer = stack_[stack_.size() - 2];
            outer.flat_ns -= cost;
            outer.blocked_ns -= paused.blocked_ns;
            frame.node = outer.node;
            frame.subject_node = outer.subject_node;
            frame.keeps_subject = outer.keeps_subject;
        }
        if (span.subject != NONE && !frame.keeps_subject && !trace.is_void[span.subject])
            enter_subject(frame);
        if (span.pass != NONE) {
            PassSums &sums = passes_[span.pass];
            frame.node = calls.enter(frame.node, span.pass, sums.open, trace.passes);
            frame.keeps_subject |= trace.traits[span.pass].keeps_subject;
            if (!sums.open++) {
                sums.cumulative_ns += cost;
                sums.left_out_ns += duration - cost;
            }
            sums.count += !span.is_remainder;
            mark(span, frame.node);
        }
        if (timeline.limit) timeline.add({thread_, frame.node, frame.subject_node, span.start, duration});
    }

    void mark(const Span &span, int32_t node) {
        const auto &marks = pauses_->marks;
        auto each = std::lower_bound(marks.begin(), marks.end(), std::pair<int64_t, int64_t>(span.start, 0));
        for (; each != marks.end() && each->first < span.end; ++each) marked[each->second] = node;
    }

    void enter_subject(Frame &frame) {
        int32_t subject = frame.span->subject;
        bool is_innermost = frame.subject_node != ROOT && nesting.labels[frame.subject_node] == subject;
        // A header that includes itself is included again, but a function is not begun anew by each pass.
        if (is_innermost && frame.span->pass != NONE) return;
        frame.subject_node =
            nesting.enter(frame.subject_node, subject, open_subjects_[subject]++, trace.subjects);
        frame.entered = subject;
    }

    void leave() {
        const Frame &frame = stack_.back();
        int64_t entries = !frame.span->is_remainder;
        if (frame.span->pass != NONE) {
            passes_[frame.span->pass].open--;
            call_rows.add(frame.node, frame.flat_ns, entries);
            if (frame.blocked_ns) {
                blocked_ns.resize(calls.size());
                blocked_ns[frame.node] += frame.blocked_ns;
            }
            if (frame.subject_node != ROOT) tags.add(frame.node, frame.subject_node, frame.flat_ns, entries);
        }
        if (frame.entered != NONE) open_subjects_[frame.entered]--;
        if (frame.subject_node != ROOT)
            subject_rows.add(frame.subject_node, frame.flat_ns,
                             frame.entered != NONE ? counted(frame.entered, entries) : 0);
        stack_.pop_back();
    }

    int64_t counted(int32_t subject, int64_t entries) {
        Counting &counting = trace.counting[subject];
        return counting == Counting::ENTRIES ? entries : std::exchange(counting, Counting::NEVER) == Counting::ONCE;
    }

    void add_totals() {
        Rows sums;
        sums.resize(passes_.size());
        std::vector<char> is_stated(passes_.size());
        for (const Total &total : trace.totals) {
            sums.add(total.pass, total.ns, total.count);
            in_range(std::max(sums.flat_ns[total.pass], sums.count[total.pass]));
            is_stated[total.pass] = true;
        }
        for (size_t pass = 0; pass < sums.size(); pass++) {
            if (!is_stated[pass]) continue;
            sums.flat_ns[pass] = std::max<int64_t>(sums.flat_ns[pass] - passes_[pass].left_out_ns, 0);
            stated.label.push_back(pass);
            stated.total_ns.push_back(sums.flat_ns[pass]);
            stated.count.push_back(sums.count[pass]);
            stated.excess_ns.push_back(
                std::max<int64_t>(sums.flat_ns[pass] - passes_[pass].cumulative_ns, 0));
            stated.excess_count.push_back(std::max<int64_t>(sums.count[pass] - passes_[pass].count, 0));
            // Where no span is missing, an excess is only rounding.
            if (stated.excess_count.back() && !trace.traits[pass].is_wrapper)
                hidden_ns = in_range(hidden_ns + stated.excess_ns.back());
        }
        hidden_ns += trace.unnamed_ns;
    }

    int32_t thread_ = 0;
    std::vector<Frame> stack_;
    std::vector<PassSums> passes_;
    std::vector<int32_t> open_subjects_;
    bool leaves_out_blocked_;
    const ThreadPauses *pauses_ = nullptr;  // of the thread that is being walked
    int64_t outermost_ns_ = 0;  // bounds every sum of times, so none can overflow
};

// Closes the reader, and folds each of its processes.
inline std::vector<std::unique_ptr<Fold>> fold_all(Reader &reader, size_t span_limit, size_t subject_limit,
                                                   Text pause_file = {}, bool cpu_only = false) {
    std::vector<std::unique_ptr<Fold>> folds;
    for (Trace &trace : reader.close()) {
        if (bound_subjects(trace, subject_limit))
            trace.warnings.insert(
                "Only the " + std::to_string(subject_limit) +
                " costliest subjects of each kind are kept for a process. The rest are in rows such as "
                "'(other templates)', so a subject's time can be too low. The times of passes are exact.");
        Pauses pauses(pause_file, trace, cpu_only);
        folds.push_back(std::make_unique<Fold>(std::move(trace), span_limit, pauses));
    }
    return folds;
}

}  // namespace passtime
