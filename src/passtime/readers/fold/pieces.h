// Parses a trace of any length in pieces that fit the processor's cache, since simdjson takes whole
// documents.
//
// The text is cut after an event. One side is closed and the other opened again, so both are documents:
//
//     {"traceEvents":[A,B   ,C,D]}    ->    {"traceEvents":[A,B]}   {"traceEvents":[{},C,D]}
//
// The place to cut is a guess. A wrong one (in a string, or in an event's arguments) cannot give a sound
// document, and only then is the text scanned for the right place.
#pragma once

#include <functional>

#include "llvm_layout.h"

namespace passtime {

class Pieces {
  public:
    Pieces(size_t piece_bytes, std::function<void(const EventParser &)> take)
        : piece_bytes_(piece_bytes), take_(std::move(take)) {}

    void feed(Text bytes) {
        while (!bytes.empty()) {
            // A little completes the event that was cut. Those after it are read where they lie.
            Text little = bytes.substr(0, std::min(piece_bytes_, LITTLE_BYTES));
            bytes.remove_prefix(little.size());
            add(little);
            if (pending_.size() <= 2 * LITTLE_BYTES && take_pending_llvm_events()) {
                size_t left = pending_.size() - opened_;
                if (left > little.size()) continue;
                pending_.resize(opened_);
                fed_ -= left;
                bytes = {bytes.data() - left, bytes.size() + left};
                while (size_t taken = take_llvm_events(bytes.substr(0, piece_bytes_), false)) {
                    bytes.remove_prefix(taken);
                    fed_ += taken;
                }
            }
        }
    }

    // Returns whether the list of events was closed.
    bool close() {
        if (parse(pending_.size(), "")) return true;
        Scan found = scan();
        if (!found.depth) throw damaged();
        // The format lets a bare list stay open, so that a program can trace until it dies.
        if (!is_bare() || !(cut_at_last_event(found) || has_cut_))
            throw Fault("the trace ends in the middle of an event (byte " + with_commas(fed_) +
                        "). Was the compiler killed?");
        return false;
    }

  private:
    static constexpr const char *SPACE = " \t\r\n";
    static constexpr size_t LITTLE_BYTES = 4 << 10;
    static constexpr Text REOPENED = R"({"traceEvents":[{})";

    struct Scan {
        size_t cut = 0;  // just after the last whole event, or 0
        int64_t depth = 0;
    };

    void add(Text bytes) {
        pending_.append(bytes);
        fed_ += bytes.size();
        if (pending_.size() < enough_) return;
        if (!cut_at(guess()) && !cut_at_last_event(scan())) {
            check(pending_.size(), EVENT_BYTES);
            enough_ = std::min(2 * pending_.size(), EVENT_BYTES.most + 1);
        }
    }

    // Returns how many bytes they have.
    size_t take_llvm_events(Text text, bool is_first) {
        parser_.forget();
        LlvmLayout layout(text);
        size_t taken = layout.read(is_first, parser_.events);
        if ((parser_.has_events = taken)) take_(parser_);
        return taken;
    }

    // Returns whether there were any.
    bool take_pending_llvm_events() {
        Text opening = opened_ ? REOPENED : REOPENED.substr(0, REOPENED.find("{}"));
        if (pending_.compare(0, opening.size(), opening)) return false;
        size_t taken = take_llvm_events(Text(pending_).substr(opening.size()), !opened_);
        if (taken) reopen(opening.size() + taken, REOPENED);
        return taken;
    }

    bool is_bare() const {
        size_t first = pending_.find_first_not_of(SPACE);
        return first != Text::npos && pending_[first] == '[';
    }

    // Just after the last `}` that is followed by `,{`, or 0.
    size_t guess() const {
        for (size_t at = pending_.size();
             at && (at = pending_.rfind('}', at - 1)) != Text::npos && at >= opened_;) {
            size_t comma = pending_.find_first_not_of(SPACE, at + 1);
            if (comma == Text::npos || pending_[comma] != ',') continue;
            size_t next = pending_.find_first_not_of(SPACE, comma + 1);
            if (next != Text::npos && pending_[next] == '{') return at + 1;
        }
        return 0;
    }

    Scan scan() const {
        Scan found;
        int64_t list_depth = is_bare() ? 1 : 2;
        bool in_string = false, in_list = false;
        for (size_t at = 0; at < pending_.size(); at++) {
            char byte = pending_[at];
            if (in_string) {
                at += byte == '\\';
                in_string = byte != '"';
            } else if (byte == '"') {
                in_string = true;
            } else if (byte == '{' || byte == '[') {
                if (++found.depth == list_depth) in_list = byte == '[';
            } else if (byte == '}' || byte == ']') {
                if (--found.depth == list_depth && in_list && at >= opened_) found.cut = at + 1;
            }
        }
        return found;
    }

    bool cut_at_last_event(Scan found) {
        if (found.cut && !cut_at(found.cut)) throw damaged();
        return found.cut;
    }

    bool cut_at(size_t cut) {
        bool bare = is_bare();
        if (!cut || !parse(cut, bare ? "]" : "]}")) return false;
        reopen(cut, bare ? "[{}" : parser_.ends_in_events ? REOPENED : R"({"other":[{})");
        return true;
    }

    void reopen(size_t cut, Text opening) {
        pending_.replace(0, cut, opening);
        opened_ = opening.size();
        enough_ = piece_bytes_;
        has_cut_ = true;
    }

    // Parse and hand over the first `size` bytes with `closing` after them, and leave the text as it was.
    bool parse(size_t size, Text closing) {
        rest_.assign(pending_, size);
        pending_.resize(size);
        pending_.append(closing).append(simdjson::SIMDJSON_PADDING, ' ');
        bool is_sound = parser_.parse({pending_.data(), size + closing.size()});
        if (is_sound) take_(parser_);
        pending_.resize(size);
        pending_.append(rest_);
        return is_sound;
    }

    Fault damaged() const {
        return Fault("the trace is not a JSON list of events in UTF-8 (between bytes " +
                     with_commas(fed_ - (pending_.size() - opened_)) + " and " + with_commas(fed_) +
                     "). Did two compilers write to it?");
    }

    const size_t piece_bytes_;
    std::function<void(const EventParser &)> take_;
    EventParser parser_;
    std::string pending_, rest_;
    size_t opened_ = 0;  // how much of `pending_` is ours, not the file's
    size_t fed_ = 0, enough_ = piece_bytes_;
    bool has_cut_ = false;
};

}  // namespace passtime
