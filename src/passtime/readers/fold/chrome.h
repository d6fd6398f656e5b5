// From Chrome trace events, as LLVM and others write them, to traces.
#pragma once

#include <deque>

#include "llvm.h"
#include "pieces.h"
#include "tsc.h"

namespace passtime {

// The events of one process.
class ChromeProcess {
  public:
    Trace trace;

    void add(const Event &event) {
        switch (event.phase) {
            case 'X': return add_complete(event);
            case 'B':
            case 'E': return add_mark(event);
            case 'b':
            case 'e':
            case 'S': return add_asynchronous(event);
            case 'M':
                if (event.name == "process_name") trace.program = event.detail;
                // Bazel draws its critical path as a thread, which repeats the actions of the real ones.
                if (event.name == "thread_name" && event.detail == "Critical Path") copies_.insert(thread_of(event));
        }
    }

    // The sizes are what is usual for clang.
    void expect(size_t bytes) {
        expected_spans_ = bytes / 160;
        trace.passes.reserve(128, 4 << 10);
        trace.subjects.reserve(std::min<size_t>(bytes / 300, 8000), std::min<size_t>(bytes / 2, 1 << 20));
    }

    bool has_times() const { return !trace.threads.empty() || !trace.totals.empty(); }

    Trace finish() {
        for (size_t index = 0; index < threads_.size(); index++)
            pair(threads_[index].marks, trace.threads[index]);
        for (size_t index : copies_) trace.threads[index].passes.clear();
        trace.unnamed_ns =
            std::max<int64_t>(unnamed_total_ns_ - unnamed_spans_ns_, 0) * (unnamed_missing_ > 0);
        for (int32_t module : modules_) {
            // LLVM 14 gives a module pass the module's name where later versions say `[module]`.
            int32_t mistaken = trace.subject(FUNCTION, trace.subjects[module].text);
            trace.is_void[mistaken] = true;
            // clang has one module, and that is its file.
            if (trace.tool != "clang") continue;
            trace.is_void[module] = true;
            if (trace.file.empty()) trace.file = trace.subjects[module].text;
        }
        if (trace.program == tsc::PROGRAM) tsc::join_relative_paths(trace);
        return std::move(trace);
    }

  private:
    static constexpr size_t MOST_TIED = 64;  // bounds the work on a trace whose times are all equal

    struct Mark {
        Span span;
        bool begins;
    };

    struct Unpaired {
        std::vector<Mark> marks;
        Spans headers;
    };

    void add_complete(const Event &event) {
        if (event.ts == ABSENT || event.dur < 0) return leave_out();
        if (event.ts == 0 && event.count >= 0 && llvm::starts_with(event.name, "Total "))
            return add_total(event);
        Span span = span_of(event, in_range(event.ts + event.dur));
        place(span, trace.threads[thread_of(event)]);
    }

    void add_total(const Event &event) {
        Text name = event.name.substr(6);
        llvm::Detail detail = llvm::detail_of(name);
        if (detail == llvm::Detail::PASS) {
            // It is not split by pass. The loop passes run inside the others.
            if (name != "RunPass") return;
            unnamed_total_ns_ = event.dur;
            unnamed_missing_ += in_range(event.count);
            in_range(unnamed_missing_);
        } else if (detail != llvm::Detail::HEADER) {
            trace.totals.push_back({pass(name), event.dur, in_range(event.count)});
        }
    }

    void add_mark(const Event &event) {
        if (event.ts == ABSENT) return leave_out();
        bool begins = event.phase == 'B';
        int32_t ended = begins || event.name.empty() ? NONE : pass(event.name);
        Span span = begins ? span_of(event, event.ts) : Span{event.ts, event.ts, ended, NONE, false};
        size_t thread = thread_of(event);
        threads_[thread].marks.push_back({span, begins});
    }

    // Since version 19 clang writes a header as a `b` and an `e`, all with one id, so only their order pairs
    // them.
    void add_asynchronous(const Event &event) {
        if (event.name != "Source") {
            trace.warnings.insert("Asynchronous events belong to no thread, so they are left out.");
            return;
        }
        if (event.ts == ABSENT) return leave_out();
        size_t thread = thread_of(event);
        Spans &begun = threads_[thread].headers;
        if (event.phase != 'e') return begun.push_back(span_of(event, event.ts));
        if (begun.empty() || event.ts < begun.back().start) return leave_out();
        begun.back().end = event.ts;
        place(begun.back(), trace.threads[thread]);
        begun.pop_back();
    }

    void leave_out() { trace.warnings.insert("Events without a valid start or duration are left out."); }

    // Field by field, because a processor stalls on copying a struct whose parts it has only just stored.
    simdjson_really_inline static void place(const Span &span, Thread &thread) {
        Spans &spans = span.pass == NONE ? thread.headers : thread.passes;
        spans.emplace_back() = {span.start, span.end, span.pass, span.subject, span.is_remainder};
    }

    simdjson_really_inline Span span_of(const Event &event, int64_t end) {
        Span span{event.ts, end, pass(event.name), NONE, false};
        if (!event.path.empty() && trace.program == tsc::PROGRAM) tsc::take_path(trace, event.name, event.path, span);
        Text detail = event.detail;
        if (detail.empty()) return span;
        switch (details_[span.pass]) {
            case llvm::Detail::UNUSED: break;
            case llvm::Detail::HEADER:
                span.pass = NONE;
                span.subject = trace.subject(HEADER, detail);
                span.is_remainder = event.name == llvm::RESUMED_HEADER;
                break;
            case llvm::Detail::TEMPLATE: span.subject = trace.subject(TEMPLATE, detail); break;
            case llvm::Detail::IR_UNIT: detail = llvm::function_of(detail); [[fallthrough]];
            case llvm::Detail::FUNCTION:
                if (!detail.empty()) span.subject = trace.subject(FUNCTION, detail);
                break;
            case llvm::Detail::MODULE: modules_.insert(span.subject = trace.subject(MODULE, detail)); break;
            case llvm::Detail::IR_MODULE:
                if (detail != "[module]" && llvm::starts_with(event.name, "ModuleTo"))
                    modules_.insert(trace.subject(MODULE, detail));
                break;
            case llvm::Detail::PASS:
                if (event.name == "RunPass") {
                    unnamed_spans_ns_ = in_range(unnamed_spans_ns_ + in_range(end - event.ts));
                    unnamed_missing_--;
                }
                span.pass = pass(detail);
        }
        return span;
    }

    int32_t pass(Text name) {
        int32_t label = trace.pass(name.empty() ? "<unknown>" : name);
        if (size_t(label) == details_.size()) {
            details_.push_back(llvm::detail_of(name));
            trace.traits[label] = llvm::traits_of(name);
            if (trace.tool.empty()) trace.tool = llvm::tool_of(name);
        }
        return label;
    }

    size_t thread_of(const Event &event) {
        if (threads_.empty() || !same(event.tid, tid_) || !same(event.pid, pid_)) {
            pid_ = event.pid;
            tid_ = event.tid;
            thread_ = thread_ids_.label(0, pid_ + ' ' + tid_);
            threads_.resize(thread_ids_.size());
            trace.threads.resize(thread_ids_.size());
            trace.threads[thread_].passes.reserve(std::exchange(expected_spans_, 0));
            if (int64_t id; std::from_chars(tid_.data(), tid_.data() + tid_.size(), id).ec == std::errc())
                trace.threads[thread_].system_id = id;
        }
        return thread_;
    }

    // Marks at one instant can be written in any order, so there an `E` that names another span than the
    // innermost is taken at its word. This brings that span to the top of `open`, or its `B` to `at`.
    static void untie(std::vector<Mark> &marks, size_t at, Spans &open) {
        const Span end = marks[at].span;
        if (marks[at].begins || end.pass == NONE || (!open.empty() && open.back().pass == end.pass)) return;
        for (size_t depth = 1; depth < std::min(open.size(), MOST_TIED); depth++) {
            auto outer = open.end() - depth - 1;
            if (outer[1].start != end.start) break;
            if (outer->pass == end.pass) return void(std::rotate(outer, outer + 1, open.end()));
        }
        size_t last = std::min(marks.size(), at + MOST_TIED);
        for (size_t next = at + 1; next < last && marks[next].span.start == end.start; next++)
            if (marks[next].begins && marks[next].span.pass == end.pass)
                return void(std::rotate(&marks[at], &marks[next], &marks[next] + 1));
    }

    // An `E` ends the latest `B` of its thread, by time and not by place in the file.
    void pair(std::vector<Mark> &marks, Thread &thread) {
        std::stable_sort(marks.begin(), marks.end(),
                         [](auto &a, auto &b) { return a.span.start < b.span.start; });
        Spans open;
        auto end_innermost = [&](int64_t end) {
            open.back().end = end;
            place(open.back(), thread);
            open.pop_back();
        };
        for (size_t at = 0; at < marks.size(); at++) {
            untie(marks, at, open);
            const Mark &mark = marks[at];
            if (mark.begins)
                open.push_back(mark.span);
            else if (open.empty())
                trace.warnings.insert("Spans that end but never began are left out.");
            else
                end_innermost(mark.span.start);
        }
        if (open.empty()) return;
        trace.warnings.insert("Spans that never end are charged up to their thread's last event.");
        int64_t last = marks.back().span.start;
        for (const Span &span : thread.passes) last = std::max(last, span.end);
        while (!open.empty()) end_innermost(last);
    }

    std::vector<llvm::Detail> details_;  // by pass
    std::set<int32_t> modules_;
    std::set<size_t> copies_;  // threads
    std::vector<Unpaired> threads_;
    Names thread_ids_;
    std::string pid_, tid_;  // of `thread_`, which is the latest event's
    size_t thread_ = 0, expected_spans_ = 0;
    int64_t unnamed_total_ns_ = 0, unnamed_spans_ns_ = 0, unnamed_missing_ = 0;  // of `RunPass`
};

class ChromeReader : public Reader {
  public:
    explicit ChromeReader(bool by_pid, size_t piece_bytes = 64 << 10)
        : by_pid_(by_pid), pieces_(piece_bytes, [this](auto &piece) { take(piece); }) {}

    // A file of about this size, so that the first process's tables need not grow.
    void expect(size_t bytes) { expected_bytes_ = std::min<size_t>(bytes, 64 << 20); }

    void feed(Text bytes) override { pieces_.feed(bytes); }

    std::vector<Trace> close() override {
        bool is_whole = pieces_.close();
        std::vector<Trace> traces;
        for (ChromeProcess &process : processes_) {
            if (!process.has_times()) continue;
            Trace &trace = traces.emplace_back(process.finish());
            trace.epoch_ns = epoch_ns_;
            if (!is_whole)
                trace.warnings.insert(
                    "The trace is cut off, or was never closed. It is used up to its last whole event.");
        }
        if (has_events_ && traces.empty()) throw Fault("the trace has no timed events.");
        return traces;
    }

  private:
    void take(const EventParser &piece) {
        has_events_ |= piece.has_events;
        if (piece.epoch_ns) epoch_ns_ = piece.epoch_ns;
        check(count_ += piece.events.size(), EVENTS);
        for (const Event &event : piece.events)
            if (event.phase) process_of(event).add(event);
    }

    ChromeProcess &process_of(const Event &event) {
        if (latest_ && (!by_pid_ || same(event.pid, latest_->trace.pid))) return *latest_;
        size_t index = pids_.label(0, event.pid);
        check(pids_.size(), PROCESSES);
        if (index == processes_.size()) {
            ChromeProcess &process = processes_.emplace_back();
            process.trace.pid = event.pid;
            if (size_t bytes = std::exchange(expected_bytes_, 0)) process.expect(bytes);
        }
        return *(latest_ = &processes_[index]);
    }

    bool by_pid_, has_events_ = false;
    Pieces pieces_;
    Names pids_;
    std::deque<ChromeProcess> processes_;
    ChromeProcess *latest_ = nullptr;
    std::optional<int64_t> epoch_ns_;
    size_t count_ = 0, expected_bytes_ = 0;
};

}  // namespace passtime
