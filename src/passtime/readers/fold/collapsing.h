// `collapsed` of model/cxx.py, for a million names.
#pragma once

#include <string>

#include "bytes.h"
#include "numbering.h"

namespace passtime {

inline bool is_of_word(char letter) { return std::isalnum(uint8_t(letter)) || letter == '_' || uint8_t(letter) > 127; }

// How many characters from the angle bracket at `at` belong to an operator or an arrow.
inline size_t operator_length(Text name, size_t at) {
    constexpr Text WORD = "operator";
    if (at && name[at - 1] == '-') return name[at] == '>';
    if (at < WORD.size() || name[at - 1] != 'r' || name.substr(at - WORD.size(), WORD.size()) != WORD) return 0;
    if (at > WORD.size() && is_of_word(name[at - WORD.size() - 1])) return 0;
    Text rest = name.substr(at);
    if (rest.substr(0, 3) == "<=>") return 3;
    if (rest.substr(0, 2) == "<<") return rest.size() > 2 && (is_of_word(rest[2]) || rest[2] == ':') ? 1 : 2;
    return rest.substr(0, 2) == ">>" ? 2 : 1;
}

inline size_t next_bracket(Text name, size_t at) {
    for (; at + sizeof(Bytes) <= name.size(); at += sizeof(Bytes))
        if (uint32_t bits = bits_of((load<Bytes>(&name[at]) | 2) == '>')) return at + __builtin_ctz(bits);
    while (at < name.size() && (name[at] | 2) != '>') at++;
    return at;
}

// Passes over sixteen bytes at a time, for as long as they lie inside template arguments and have no operator.
inline size_t skip_arguments(Text name, size_t at, size_t &depth) {
    constexpr size_t WORD_BYTES = 8;  // of "operator"
    for (; at >= WORD_BYTES && at + sizeof(Bytes) <= name.size(); at += sizeof(Bytes)) {
        auto before = [&](size_t bytes) { return load<Bytes>(&name[at - bytes]); };
        Bytes opens = before(0) == '<', closes = before(0) == '>';
        Bytes may_be_operator = (before(1) == '-') | ((before(WORD_BYTES) == 'o') & (before(WORD_BYTES - 1) == 'p'));
        if (bits_of((opens | closes) & may_be_operator) || count_of(closes) >= depth) break;
        depth += count_of(opens) - count_of(closes);
    }
    return at;
}

// The result is `name` itself, or else lies in `room`.
inline Text collapsed(Text name, std::string &room) {
    room.clear();
    size_t depth = 0, kept_from = 0;
    for (size_t at = 0; (at = next_bracket(name, depth ? skip_arguments(name, at, depth) : at)) < name.size(); at++) {
        if (size_t length = operator_length(name, at)) {
            at += length - 1;
        } else if (name[at] == '<') {
            if (!depth++) room.append(name, kept_from, at - kept_from).append("<$>");
        } else if (depth) {
            if (!--depth) kept_from = at + 1;
        } else if (!room.empty()) {
            return name;
        }
    }
    return depth || room.empty() ? name : room.append(name, kept_from);
}

// Numbers the sets of names.
struct Sets {
    Names names;
    std::vector<int32_t> numbers;  // for each name that was added

    void add(Text name) { numbers.push_back(names.label(0, collapsed(name, room_))); }

  private:
    std::string room_;
};

}  // namespace passtime
