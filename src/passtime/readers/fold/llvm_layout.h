// A shortcut for events that are spelled exactly as LLVM spells them, which is nearly all of a large build:
//
//     ,{"pid":7,"tid":7,"ts":30,"ph":"X","dur":2,"name":"InstantiateClass","args":{"detail":"A<int>"}}
//
// It takes half the time of a parser that must expect anything. It stops at the first event that has another
// field or order, a space, a rare escape or a byte that is not ASCII, and leaves that to simdjson.
#pragma once

#include <forward_list>
#include <utility>

#include "bytes.h"
#include "events.h"

namespace passtime {

class LlvmLayout {
  public:
    // It looks ahead in whole words, and so leaves alone the events that reach into so many last bytes.
    static constexpr size_t MARGIN = 96;

    explicit LlvmLayout(Text text)
        : start_(text.data()), at_(start_), last_(start_ + std::max(text.size(), MARGIN) - MARGIN) {}

    // Adds the events with which the text begins, and returns how many bytes they have. A comma comes before
    // each, unless it `is_first` in its list. Their texts last as long as this object and its own text.
    simdjson_really_inline size_t read(bool is_first, std::vector<Event> &events) {
        const char *end = at_;
        const Event blank;
        while (at_ < last_ && (std::exchange(is_first, false) || skip(","))) {
            if (!read(events.emplace_back(blank))) {
                events.pop_back();
                break;
            }
            end = at_;
        }
        return end - start_;
    }

  private:
    simdjson_really_inline bool read(Event &event) {
        if (!ids(event)) return false;
        // Up to LLVM 18 the phase comes first.
        bool has_phase = phase(event);
        if (!skip(R"(,"ts":)") || !time(event.ts)) return false;
        if (!has_phase) skip(R"(,"cat":"Source")");
        if (!has_phase && !phase(event)) return false;
        if (skip(R"(,"dur":)") ? !time(event.dur) : !skip(R"(,"id":0)")) return false;
        if (!skip(R"(,"name":")") || !string(event.name)) return false;
        if (skip(R"(,"args":{"detail":")")) return string(event.detail) && skip("}}");
        if (skip(R"(,"args":{"count":)"))
            return number(event.count) && skip(R"(,"avg ms":)") && !digits().empty() && skip("}}");
        return skip("}");
    }

    simdjson_really_inline bool ids(Event &event) {
        if (!ids_.empty() && ids_.size() <= 32 && same(ids_, {at_, ids_.size()})) {
            at_ += ids_.size() - 1;
        } else {
            const char *start = at_;
            if (!skip(R"({"pid":)") || (pid_ = digits()).empty()) return false;
            if (!skip(R"(,"tid":)") || (tid_ = digits()).empty()) return false;
            ids_ = {start, size_t(at_ - start) + 1};
        }
        event.pid = pid_;
        event.tid = tid_;
        return true;
    }

    simdjson_really_inline bool phase(Event &event) {
        if (!begins(R"(,"ph":")") || at_[8] != '"' || uint8_t((at_[7] | ' ') - 'a') > 'z' - 'a') return false;
        event.phase = at_[7];
        at_ += 9;
        return true;
    }

    simdjson_really_inline bool time(int64_t &ns) {
        bool is_number = number(ns);
        ns *= 1000;
        return is_number;
    }

    simdjson_really_inline bool number(int64_t &result) {
        Text written = digits();
        result = 0;
        if (written.empty() || written.size() > 12) return false;
        if (!SIMDJSON_IS_BIG_ENDIAN && written.size() <= 8)
            result = int64_t(value_of_digits(padded_digits(written)));
        else
            for (char digit : written) result = result * 10 + (digit - '0');
        return true;
    }

    // None if they reach into the margin.
    simdjson_really_inline Text digits() {
        const char *start = at_;
        bool ends = skip_until([](Bytes bytes) { return (bytes < '0') | (bytes > '9'); });
        return {start, ends ? size_t(at_ - start) : 0};
    }

    // Bytes are signed, so those that are not ASCII are below the space.
    simdjson_really_inline bool skip_plain_text() {
        return skip_until([](Bytes bytes) { return (bytes == '"') | (bytes == '\\') | (bytes < ' '); });
    }

    // After its opening quote.
    simdjson_really_inline bool string(Text &result) {
        const char *start = at_;
        if (!skip_plain_text()) return false;
        result = {start, size_t(at_ - start)};
        while (simdjson_unlikely(*at_ == '\\')) {
            if (at_[1] != '"' && at_[1] != '\\') return false;
            if (result.data() == start) unescaped_.emplace_front(result);
            const char *escaped = at_ + 1;
            at_ += 2;
            if (!skip_plain_text()) return false;
            result = unescaped_.front().append(escaped, at_ - escaped);
        }
        return skip("\"");
    }

    template <typename Stops>
    simdjson_really_inline bool skip_until(Stops stops) {
        for (; at_ < last_; at_ += sizeof(Bytes)) {
            if (uint32_t bits = bits_of(stops(load<Bytes>(at_)))) {
                at_ += __builtin_ctz(bits);
                return true;
            }
        }
        return false;
    }

    template <size_t size>
    simdjson_really_inline bool begins(const char (&expected)[size]) const {
        return std::memcmp(at_, expected, size - 1) == 0;
    }

    template <size_t size>
    simdjson_really_inline bool skip(const char (&expected)[size]) {
        if (!begins(expected)) return false;
        at_ += size - 1;
        return true;
    }

    const char *start_, *at_, *last_;
    Text pid_, tid_, ids_;  // of the latest event; the last has both, and the byte after them
    std::forward_list<std::string> unescaped_;
};

}  // namespace passtime
