// `collapsed` of model/cxx.py, for a million names.
#pragma once

#include <string>

#include "../../readers/fold/numbering.h"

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

// The result is `name` itself, or else lies in `room`.
inline Text collapsed(Text name, std::string &room) {
    room.clear();
    size_t depth = 0, kept_from = 0;
    for (size_t at = 0; at < name.size(); at++) {
        if ((name[at] | 2) != '>') continue;  // neither bracket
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

}  // namespace passtime
