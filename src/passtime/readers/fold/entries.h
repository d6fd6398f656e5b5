// LLVM's spans, as launch/preload/trace_entries.c copies them from its memory. Numbers are in the machine's order:
//
//     file     "PTENTRY1", i64 thread, i64 the calendar's time at the start, i64 number of records, records
//     record   i64 start, i64 end, u32 size of the name, u32 size of the detail, u32 flags, u32 unused, name, detail
//
// Each record becomes the events that LLVM would have written for it. There are no totals, since no span is missing.
#pragma once

#include "chrome.h"

namespace passtime {

class EntriesReader : public Reader {
  public:
    void feed(Text bytes) override {
        // Only an item that lies across two parts is copied.
        while (!pending_.empty() && !bytes.empty()) {
            Text more = bytes.substr(0, size_of_next(pending_) - pending_.size());
            pending_ += more;
            bytes.remove_prefix(more.size());
            if (take_whole(pending_).empty()) pending_.clear();
        }
        pending_ += take_whole(bytes);
    }

    std::vector<Trace> close() override {
        if (!has_header_ || records_left_ != 0 || !pending_.empty())
            throw Fault("the trace is cut off. Was the compiler killed?");
        if (process_.trace.span_count() == 0) throw Fault("the trace has no timed events.");
        std::vector<Trace> traces;
        traces.push_back(process_.finish());
        traces.back().epoch_ns = epoch_ns_;
        return traces;
    }

  private:
    struct Header {
        char magic[8];
        int64_t thread, calendar_ns, count;
    };

    struct Record {
        int64_t start_ns, end_ns;
        uint32_t name_bytes, detail_bytes, flags, unused;
    };

    static constexpr int64_t MOST_RESERVED = 4 << 20;

    enum Flag : uint8_t { IS_APART = 1, IS_INSTANT = 2, REPEATS_DETAIL = 4 };

    template <typename Item>
    static Item first(Text bytes) {
        return load<Item>(&bytes.front());
    }

    // The size of the item with which `bytes` begins, as far as they tell it.
    [[nodiscard]] size_t size_of_next(Text bytes) const {
        if (!has_header_) return sizeof(Header);
        if (bytes.size() < sizeof(Record)) return sizeof(Record);
        auto record = first<Record>(bytes);
        size_t size = sizeof(Record) + record.name_bytes + record.detail_bytes;
        check(size, EVENT_BYTES);
        return size;
    }

    // Returns what is left.
    Text take_whole(Text bytes) {
        for (size_t size = 0; (size = size_of_next(bytes)) <= bytes.size(); bytes.remove_prefix(size)) {
            if (has_header_)
                take_record(first<Record>(bytes), bytes.data() + sizeof(Record));
            else
                take_header(first<Header>(bytes));
        }
        return bytes;
    }

    void take_header(const Header &header) {
        if (header.count < 0) throw Fault("the trace is damaged.");
        check(header.count, EVENTS);
        has_header_ = true;
        records_left_ = header.count;
        epoch_ns_ = in_range(header.calendar_ns);
        thread_ = std::to_string(header.thread);
        event_.tid = thread_;
        // Fresh memory costs more than all the reading, and a vector that grows takes twice as much.
        process_.trace.threads.emplace_back().passes.reserve(std::min(header.count, MOST_RESERVED));
    }

    void take_record(const Record &record, const char *texts) {
        if (records_left_-- == 0) throw Fault("the trace is damaged.");
        if (!(record.flags & REPEATS_DETAIL)) detail_.assign(texts + record.name_bytes, record.detail_bytes);
        if (record.flags & IS_INSTANT) return;
        event_.name = Text(texts, record.name_bytes);
        event_.detail = detail_;
        event_.dur = in_range(in_range(record.end_ns) - in_range(record.start_ns));
        add(record.flags & IS_APART ? 'b' : 'X', record.start_ns);
        if (record.flags & IS_APART) add('e', record.end_ns);
    }

    void add(char phase, int64_t ns) {
        event_.phase = phase;
        event_.ts = ns;
        process_.add(event_);
    }

    ChromeProcess process_;
    Event event_;
    std::string pending_, thread_, detail_;
    int64_t epoch_ns_ = 0, records_left_ = 0;
    bool has_header_ = false;
};

}  // namespace passtime
