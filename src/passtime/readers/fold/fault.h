// What the readers refuse, and how they say so. docs/formats.md lists the limits for users.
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

struct Limit {
    size_t most;
    const char *what, *remedy;
};

// The first two are also in model/limits.py.
constexpr Limit DEPTH{20'000, "spans inside one another", "Does the program end the spans that it begins?"};
constexpr Limit NAME_BYTES{16 << 20, "bytes in one name", "Shorten the name, or leave its events out."};
constexpr Limit EVENT_BYTES{64 << 20, "bytes in one event", "Remove that event or metadata, say with jq."};
constexpr Limit EVENTS{50'000'000, "events", "Record fewer, say with a coarser granularity."};
constexpr Limit PROCESSES{100'000, "processes", "Split it into several files."};
constexpr Limit SELF_PROFILE_BYTES{size_t{2} << 30, "bytes", "Record less with -Z self-profile-events."};
constexpr Limit LABELS{1'000'000'000, "names or nodes", "Read fewer files at once."};
// About 126 years. Two such times can be added or subtracted without overflow.
constexpr int64_t MAX_NS = 4'000'000'000'000'000'000;

inline std::string with_commas(size_t number) {
    std::string text = std::to_string(number);
    for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
    return text;
}

[[noreturn]] inline void refuse(const Limit &limit) {
    throw Fault("the trace has more than " + with_commas(limit.most) + " " + limit.what +
                ", which is passtime's limit. " + limit.remedy);
}

inline void check(size_t amount, const Limit &limit) {
    if (amount > limit.most) refuse(limit);
}

inline int64_t in_range(int64_t ns) {
    if (ns > MAX_NS || ns < -MAX_NS)
        throw Fault("the trace has a time of more than 126 years. Are its times in microseconds?");
    return ns;
}

}  // namespace passtime
