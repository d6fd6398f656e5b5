// From rustc's self-profile (measureme's format, version 9) to a trace. All numbers are little-endian.
//
//     file     "MMPD" u32 version, then pages: u8 stream, u32 length, bytes
//     stream   its pages joined, beginning with 4 letters and the version
//     events   u64 kind, u64 label, u32 thread, u32 start, u32 end, u16 high end, u16 high start
//     strings  UTF-8 up to 0xFF; 0xFE and a u64 id splice in another; 0x1E comes before each argument
//     index    u64 id, u64 offset into the strings
#pragma once

#include <simdjson.h>

#include <unordered_map>

#include "llvm.h"

namespace passtime {

class RustcReader : public Reader {
  public:
    void feed(Text bytes) override {
        check(fed_ += bytes.size(), SELF_PROFILE_BYTES);
        pending_.append(bytes);
        Text rest = pending_;
        if (!has_header_) {
            if (rest.size() < HEADER_BYTES) return;
            check_version(little(rest.data() + 4, 4));
            rest.remove_prefix(HEADER_BYTES);
            has_header_ = true;
        }
        for (size_t size; rest.size() >= 5 && rest.size() - 5 >= (size = little(rest.data() + 1, 4));) {
            if (uint8_t(rest[0]) > INDEX) throw damaged("a page is of no known stream");
            streams_[uint8_t(rest[0])].append(rest.substr(5, size));
            rest.remove_prefix(5 + size);
        }
        pending_.erase(0, pending_.size() - rest.size());
    }

    std::vector<Trace> close() override {
        // The names are written last, so no part of a cut-off file is of use.
        if (!pending_.empty())
            throw Fault("the self-profile is cut off (byte " + with_commas(fed_) + "). Was rustc killed?");
        if (streams_[EVENTS].size() <= HEADER_BYTES) throw no_events();
        Text events = records(EVENTS, "MMES", RECORD_BYTES);
        records(STRINGS, "MMSD", 1);
        read_index(records(INDEX, "MMSI", 16));
        check(events.size() / RECORD_BYTES, passtime::EVENTS);
        steps_left_ = 16 * fed_ + (1 << 20);

        for (size_t at = 0; at < events.size(); at += RECORD_BYTES) add_event(events.data() + at);
        if (trace_.threads.empty()) throw no_events();
        if (auto offset = offset_of(METADATA_ID)) trace_.metadata = expand(*offset, 1);
        trace_.tool = "rustc";
        std::vector<Trace> traces;
        traces.push_back(std::move(trace_));
        return traces;
    }

  private:
    enum Stream { EVENTS, STRINGS, INDEX };
    static constexpr size_t HEADER_BYTES = 8, RECORD_BYTES = 32, MAX_SPLICES = 1000;
    static constexpr uint64_t VERSION = 9, METADATA_ID = 100'000'001, FIRST_OFFSET_ID = 100'000'003;
    // An end of this or more marks an instant or an integer, not a time.
    static constexpr int64_t NO_TIME = (int64_t{1} << 48) - 2;
    static constexpr char END = '\xFF', SPLICE = '\xFE', ARGUMENT = '\x1E';

    struct Meaning {
        int32_t pass, subject;
    };

    static uint64_t little(const char *bytes, int size) {
        uint64_t number = 0;
#pragma GCC unroll 8
        for (int index = 0; index < size; index++) number |= uint64_t(uint8_t(bytes[index])) << 8 * index;
        return number;
    }

    static Fault damaged(const std::string &how) {
        return Fault("the self-profile is damaged (" + how + ").");
    }
    static Fault no_events() { return Fault("the self-profile has no timed events. Was rustc killed?"); }

    static void check_version(uint64_t found) {
        if (found != VERSION)
            throw Fault("the self-profile is of format version " + std::to_string(found) +
                        ", and passtime reads version 9. Use another version of rustc.");
    }

    Text records(Stream stream, Text magic, size_t size) const {
        Text bytes = streams_[stream];
        if (bytes.empty()) throw Fault("the self-profile has no names. Was rustc killed?");
        if (bytes.size() < HEADER_BYTES || !llvm::starts_with(bytes, magic) ||
            (bytes.size() - HEADER_BYTES) % size)
            throw damaged("its stream " + std::string(magic) + " is not whole");
        return bytes.substr(HEADER_BYTES);
    }

    void read_index(Text entries) {
        index_.reserve(entries.size() / 16);
        for (size_t at = 0; at < entries.size(); at += 16)
            index_.emplace_back(little(entries.data() + at, 8), little(entries.data() + at + 8, 8));
        std::sort(index_.begin(), index_.end());
    }

    std::optional<uint64_t> offset_of(uint64_t id) const {
        if (id >= FIRST_OFFSET_ID) return id - FIRST_OFFSET_ID;
        auto entry = std::lower_bound(index_.begin(), index_.end(), std::make_pair(id, uint64_t{0}));
        if (entry == index_.end() || entry->first != id) return std::nullopt;
        return entry->second;
    }

    void add_event(const char *event) {
        int64_t start = little(event + 20, 4) | little(event + 30, 2) << 32;
        int64_t end = little(event + 24, 4) | little(event + 28, 2) << 32;
        if (end >= NO_TIME) return;
        if (end < start) throw damaged("an event ends before it starts");
        Meaning meaning = meaning_of(little(event + 8, 8));
        size_t thread = thread_ids_.number(little(event + 16, 4), 0);
        if (thread == trace_.threads.size()) trace_.threads.emplace_back();
        bool is_no_call = is_upkeep(little(event, 8));
        trace_.threads[thread].passes.push_back({start, end, meaning.pass, meaning.subject, is_no_call});
    }

    // Events of these kinds carry a query's label, but the query is not run: its result is hashed, loaded
    // from the last build, or awaited from another thread. As in measureme, they add time and no count.
    bool is_upkeep(uint64_t kind) {
        std::optional<uint64_t> offset = offset_of(kind);
        if (!offset) return false;
        auto [known, is_new] = upkeep_.try_emplace(*offset);
        if (is_new) {
            std::string name = expand(*offset, 1);
            known->second = name == "IncrementalResultHashing" || name == "IncrementalLoadResult" ||
                            name == "QueryBlocked";
        }
        return known->second;
    }

    Meaning meaning_of(uint64_t id) {
        std::optional<uint64_t> offset = offset_of(id);
        // Real files have such ids, for queries whose results were never stored.
        if (!offset) return {trace_.pass("<unknown>"), NONE};
        auto [known, is_new] = meanings_.try_emplace(*offset);
        if (!is_new) return known->second;
        std::string label = expand(*offset, 1);
        known->second = {trace_.pass(label), NONE};
        // With `-Z self-profile-events=args`, these name their codegen unit first.
        if (label == "codegen_module" || llvm::starts_with(label, "LLVM_module_")) {
            std::string whole = expand(*offset, 2);
            if (whole.size() > label.size() + 1)
                known->second.subject = trace_.subject(MODULE, Text(whole).substr(label.size() + 1));
        }
        return known->second;
    }

    // The first `parts` of the label and arguments at `offset`.
    std::string expand(uint64_t offset, int parts) {
        const std::string &strings = streams_[STRINGS];
        std::string text;
        for (std::vector<uint64_t> open{offset}; !open.empty();) {
            if (!steps_left_-- || open.size() > MAX_SPLICES) throw damaged("its strings expand without end");
            check(text.size(), NAME_BYTES);
            if (open.back() >= strings.size()) throw damaged("a string is missing");
            char byte = strings[open.back()++];
            if (byte == END) {
                open.pop_back();
            } else if (byte == SPLICE) {
                if (strings.size() - open.back() < 8) throw damaged("a string is missing");
                std::optional<uint64_t> spliced = offset_of(little(&strings[open.back()], 8));
                open.back() += 8;
                spliced ? open.push_back(*spliced) : void(text += "<unknown>");
            } else if (byte == ARGUMENT && !--parts) {
                break;
            } else {
                text += byte;
            }
        }
        if (!simdjson::validate_utf8(text)) throw damaged("a string is not UTF-8");
        return text;
    }

    Trace trace_;
    std::string pending_, streams_[3];
    std::vector<std::pair<uint64_t, uint64_t>> index_;  // sorted pairs of an id and an offset
    std::unordered_map<uint64_t, Meaning> meanings_;    // by offset
    std::unordered_map<uint64_t, bool> upkeep_;         // by the offset of a kind
    Pairs thread_ids_;
    size_t fed_ = 0, steps_left_ = 0;
    bool has_header_ = false;
};

}  // namespace passtime
