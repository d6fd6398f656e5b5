// From rustc's self-profile (measureme's format, version 9) to a trace. All numbers are little-endian.
//
//     file     "MMPD" u32 version, then pages: u8 stream, u32 length, bytes
//     stream   its pages joined, beginning with 4 letters and the version
//     events   u64 kind, u64 label, u32 thread, u32 start, u32 end, u16 high end, u16 high start
//     strings  UTF-8 up to 0xFF; 0xFE and a u64 id splice in another; 0x1E comes before each argument
//     index    u64 id, u64 offset into the strings
//
// `run` appends a fourth stream, without the letters and the version. launch/preload/rustc_functions.c writes it.
//
//     functions  u64 start, u64 end, u64 length, and a symbol of that length
#pragma once

#include <simdjson.h>

#include <unordered_map>

#include "bound.h"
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
            if (uint8_t(rest[0]) > FUNCTIONS) throw damaged("a page is of no known stream");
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
        if (unnamed_events_ * 10 > events.size() / RECORD_BYTES)
            trace_.warnings.insert(
                "Much of a self-profile is `<unknown>`: rustc stores the names of its queries only at the end of "
                "a compile that succeeds. Did it fail?");
        void_modules_as_functions();
        add_functions();
        if (auto offset = offset_of(METADATA_ID)) trace_.metadata = expand(*offset);
        trace_.tool = "rustc";
        std::vector<Trace> traces;
        traces.push_back(std::move(trace_));
        return traces;
    }

  private:
    enum Stream { EVENTS, STRINGS, INDEX, FUNCTIONS };
    // Upkeep carries a query's label, but the query is not run: its result is hashed, loaded from the last
    // build, or awaited from another thread. As in measureme, it adds time and no count.
    enum EventKind { PLAIN, UPKEEP, LLVM_PASS };
    // What an event's first argument is. `-Z self-profile-events=function-args` or `llvm` records it.
    enum class Argument { UNUSED, MODULE, MACRO, IR_UNIT };
    static constexpr Text CODEGEN = "codegen_module";
    static constexpr size_t SPLICE_BYTES = 9, FUNCTION_BYTES = 24;
    static constexpr size_t HEADER_BYTES = 8, RECORD_BYTES = 32, MAX_SPLICES = 1000;
    static constexpr uint64_t VERSION = 9, METADATA_ID = 100'000'001, FIRST_OFFSET_ID = 100'000'003;
    // An end of this or more marks an instant or an integer, not a time.
    static constexpr int64_t NO_TIME = (int64_t{1} << 48) - 2;
    static constexpr char END = '\xFF', SPLICE = '\xFE', ARGUMENT = '\x1E';

    struct Label {
        int32_t pass;
        Argument argument;
        bool is_transform;  // one of LLVM's passes, and not of its analyses
    };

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
        EventKind kind = kind_of(little(event, 8));
        Meaning meaning = meaning_of(little(event + 8, 8), kind);
        size_t thread = thread_ids_.number(little(event + 16, 4), 0);
        if (thread == trace_.threads.size()) trace_.threads.emplace_back();
        trace_.threads[thread].passes.push_back({start, end, meaning.pass, meaning.subject, kind == UPKEEP});
    }

    EventKind kind_of(uint64_t id) {
        std::optional<uint64_t> offset = offset_of(id);
        if (!offset) return PLAIN;
        auto [known, is_new] = kinds_.try_emplace(*offset, PLAIN);
        if (is_new) {
            std::string name = expand(*offset);
            if (name == "IncrementalResultHashing" || name == "IncrementalLoadResult" || name == "QueryBlocked")
                known->second = UPKEEP;
            if (name == "LLVM Pass") known->second = LLVM_PASS;
        }
        return known->second;
    }

    // An event with arguments has a string of its own, which splices in parts that many events share.
    Meaning meaning_of(uint64_t id, EventKind kind) {
        std::optional<uint64_t> offset = offset_of(id);
        // Real files have such ids, for queries whose results were never stored.
        if (!offset) {
            unnamed_events_++;
            return {trace_.pass("<unknown>"), NONE};
        }
        const Label &label = label_at(shared_part(*offset), kind);
        std::optional<uint64_t> argument = label.argument == Argument::UNUSED ? std::nullopt : next_part(*offset);
        // A pass on functions that call each other has them all as its arguments.
        if (!argument || (label.argument == Argument::IR_UNIT && next_part(*argument))) return {label.pass, NONE};
        int32_t subject = subject_at(shared_part(*argument), label.argument);
        if (label.is_transform && subject != NONE) trace_.is_void[subject] = false;
        return {label.pass, subject};
    }

    const Label &label_at(uint64_t offset, EventKind kind) {
        auto [known, is_new] = labels_.try_emplace(offset);
        if (is_new) {
            std::string name = expand(offset);
            int32_t pass = trace_.pass(name);
            known->second = {pass, argument_of(name), false};
            if (kind == LLVM_PASS) {
                known->second = {pass, Argument::IR_UNIT, llvm::ends_with(llvm::without_arguments(name), "Pass")};
                trace_.traits[pass] = llvm::traits_of(name);
            }
        }
        return known->second;
    }

    static Argument argument_of(Text activity) {
        if (activity == "expand_proc_macro" || llvm::starts_with(activity, "expand_derive_proc_macro"))
            return Argument::MACRO;
        bool is_on_module = activity == CODEGEN || activity == "LLVM_lto_optimize" ||
                            llvm::starts_with(activity, "LLVM_module_");
        return is_on_module ? Argument::MODULE : Argument::UNUSED;
    }

    int32_t subject_at(uint64_t offset, Argument argument) {
        Kind kind = argument == Argument::MACRO ? MACRO : argument == Argument::MODULE ? MODULE : FUNCTION;
        auto [known, is_new] = subjects_.try_emplace(offset * std::size(OTHERS) + kind, NONE);
        if (!is_new) return known->second;
        std::string name = expand(offset);
        if (name.empty()) return NONE;
        size_t before = trace_.subjects.size();
        int32_t subject = known->second = trace_.subject(kind, name);
        if (kind == FUNCTION && trace_.subjects.size() > before) {
            // LLVM's passes name a function demangled, so it is counted under its symbol if that is known.
            trace_.counting[subject] = streams_[FUNCTIONS].empty() ? Counting::ONCE : Counting::NEVER;
            // It may be only declared, and then nothing but analyses will run on it.
            trace_.is_void[subject] = true;
        }
        return subject;
    }

    // LLVM's events do not tell a module from a function.
    void void_modules_as_functions() {
        for (size_t label = 0, count = trace_.subjects.size(); label < count; label++) {
            if (trace_.subjects[label].scope != MODULE) continue;
            int32_t mistaken = trace_.subject(FUNCTION, trace_.subjects[label].text);
            trace_.is_void[mistaken] = true;
        }
    }

    // Where the label or argument at `offset` is stored, if it is just a splice.
    uint64_t shared_part(uint64_t offset) const {
        Text strings = streams_[STRINGS];
        if (offset >= strings.size() || strings.size() - offset <= SPLICE_BYTES || strings[offset] != SPLICE)
            return offset;
        char after = strings[offset + SPLICE_BYTES];
        return after == END || after == ARGUMENT ? offset_of(little(&strings[offset + 1], 8)).value_or(offset) : offset;
    }

    // The offset of the argument that follows the label or argument at `offset`.
    std::optional<uint64_t> next_part(uint64_t offset) {
        for (Text strings = streams_[STRINGS]; offset < strings.size() && strings[offset] != END;) {
            if (!steps_left_--) throw damaged("its strings expand without end");
            if (strings[offset] == ARGUMENT) return offset + 1;
            offset += strings[offset] == SPLICE ? SPLICE_BYTES : 1;
        }
        return std::nullopt;
    }

    Spans read_functions() {
        Spans spans;
        for (Text rest = streams_[FUNCTIONS]; !rest.empty();) {
            if (rest.size() < FUNCTION_BYTES) throw damaged("a function is cut off");
            uint64_t start = little(rest.data(), 8), end = little(rest.data() + 8, 8);
            uint64_t size = little(rest.data() + 16, 8);
            rest.remove_prefix(FUNCTION_BYTES);
            if (size > rest.size()) throw damaged("a function is cut off");
            Text symbol = rest.substr(0, size);
            rest.remove_prefix(size);
            if (start > end || end >= NO_TIME || !simdjson::validate_utf8(symbol.data(), size)) continue;
            check(spans.size(), passtime::EVENTS);
            int32_t subject = trace_.subject(FUNCTION, symbol);
            trace_.counting[subject] = Counting::ONCE;
            trace_.is_void[subject] = false;
            spans.push_back({int64_t(start), int64_t(end), trace_.pass(CODEGEN), subject, true});
        }
        return spans;
    }

    // Each function's span goes inside the `codegen_module` that holds it, as a part of that same pass.
    void add_functions() {
        Spans functions = read_functions();
        if (functions.empty()) return;
        auto ends_earlier = [](const Span &a, const Span &b) { return a.end < b.end; };
        std::stable_sort(functions.begin(), functions.end(), ends_earlier);
        size_t left = functions.size();  // bounds the work, should spans of a damaged file overlap
        for (Thread &thread : trace_.threads) {
            Spans inside, merged;
            for (const Span &outer : thread.passes) {
                if (outer.pass != functions[0].pass) continue;
                auto next = std::partition_point(functions.begin(), functions.end(),
                                                 [&](const Span &each) { return each.end < outer.start; });
                for (; left && next != functions.end() && next->end <= outer.end; ++next, left--)
                    if (next->start >= outer.start) inside.push_back(*next);
            }
            if (inside.empty()) continue;
            merged.reserve(thread.passes.size() + inside.size());
            auto next = inside.begin();
            for (const Span &span : thread.passes) {
                for (; next != inside.end() && next->end <= span.end; ++next) merged.push_back(*next);
                merged.push_back(span);
            }
            thread.passes.swap(merged);
        }
    }

    // The label or argument at `offset`.
    std::string expand(uint64_t offset) {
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
            } else if (byte == ARGUMENT) {
                break;
            } else {
                text += byte;
            }
        }
        if (!simdjson::validate_utf8(text)) throw damaged("a string is not UTF-8");
        return text;
    }

    Trace trace_;
    std::string pending_, streams_[FUNCTIONS + 1];
    std::vector<std::pair<uint64_t, uint64_t>> index_;  // sorted pairs of an id and an offset
    std::unordered_map<uint64_t, Label> labels_;        // by offset
    std::unordered_map<uint64_t, EventKind> kinds_;     // by offset
    std::unordered_map<uint64_t, int32_t> subjects_;    // by offset and kind
    Pairs thread_ids_;
    size_t fed_ = 0, steps_left_ = 0, unnamed_events_ = 0;
    bool has_header_ = false;
};

}  // namespace passtime
