// What the readers refuse, and how they say so. docs/traces.md lists the limits for users.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace passtime {

// A reason for the user, which Python puts after the name of the file.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

constexpr size_t MAX_DEPTH = 20'000;
constexpr size_t MAX_SPANS = 50'000'000;
constexpr size_t MAX_PROCESSES = 100'000;
constexpr size_t MAX_EVENT_BYTES = size_t{256} << 20;
constexpr size_t MAX_SELF_PROFILE_BYTES = size_t{2} << 30;
constexpr size_t MAX_LABELS = 1'000'000'000;
// About 126 years. Two such times can be added or subtracted without overflow.
constexpr int64_t MAX_NS = 4'000'000'000'000'000'000;

inline std::string with_commas(size_t number) {
    std::string text = std::to_string(number);
    for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
    return text;
}

[[noreturn]] inline void refuse(size_t limit, const char *what) {
    throw Fault("the trace has more than " + with_commas(limit) + " " + what +
                ", which is passtime's limit.");
}

inline int64_t in_range(int64_t ns) {
    if (ns > MAX_NS || ns < -MAX_NS) throw Fault("the trace has a time of more than 126 years.");
    return ns;
}

}  // namespace passtime
