// libFuzzer's way into the native readers. It does what fold/module.cpp does for a file, without Python.
// PASSTIME_FUZZ_READER chooses the reader, so that one build serves all.
#include <cstdio>
#include <cstdlib>

#include "chrome.h"
#include "entries.h"
#include "rustc.h"
#include "tables.h"

namespace passtime {
namespace {

void require(bool condition, const char *rule) {
    if (condition) return;
    std::fprintf(stderr, "Broken rule: %s\n", rule);
    std::abort();
}

template <typename Number>
void require_within(const std::vector<Number> &numbers, int64_t lowest, int64_t end, const char *rule) {
    for (int64_t number : numbers) require(lowest <= number && number < end, rule);
}

int64_t sum(const std::vector<int64_t> &numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), int64_t{0});
}

// What model/soundness.py asks of a profile.
void check_rules(const Fold &fold, const Tables &tables) {
    for (auto *figures : {&fold.call_rows.flat_ns, &fold.call_rows.count, &fold.subject_rows.flat_ns,
                          &fold.subject_rows.count, &fold.tags.flat_ns, &fold.tags.count,
                          &fold.stated.total_ns, &fold.stated.count, &fold.stated.excess_ns})
        require_within(*figures, 0, INT64_MAX, "no figure is negative");
    require(fold.start <= fold.end && fold.hidden_ns >= 0, "a process's own times are not negative");
    require(sum(fold.tags.flat_ns) <= sum(fold.call_rows.flat_ns), "tags are a share of flat time");
    require_within(fold.tags.node, 0, tables.calls.size(), "a tag has a node");
    require_within(fold.tags.subject_node, 0, tables.nesting.size(), "a tag has a subject");
    require_within(fold.stated.label, 0, tables.passes.size(), "a stated total has a pass");
    for (const Timeline::Row &row : fold.timeline.rows)
        require(row.start_ns >= 0 && row.duration_ns >= 0, "a span lies in its process");
}

// Each part is a copy, so that AddressSanitizer sees a read past its end.
void feed(Reader &reader, Text file, size_t part_bytes) {
    for (size_t at = 0; at < file.size(); at += part_bytes) {
        Text part = file.substr(at, part_bytes);
        std::vector<char> copy(part.begin(), part.end());
        reader.feed({copy.data(), copy.size()});
    }
}

// An input is a plain file, so that `passtime report` can be tried on a finding. Its length picks the
// options. Small pieces bring the cutting of large files within reach of small ones.
void read(Text file, Text format) {
    size_t choice = mix(file.size(), 0);
    size_t part_bytes = choice & 1 ? 64 << 10 : 16 + (choice >> 8) % 500;
    std::unique_ptr<Reader> reader;
    if (format == "entries")
        reader = std::make_unique<EntriesReader>();
    else if (format == "rustc")
        reader = std::make_unique<RustcReader>();
    else
        reader = std::make_unique<ChromeReader>(choice & 2, part_bytes);
    feed(*reader, file, part_bytes);
    Tables tables;
    for (auto &fold : fold_all(*reader, choice & 4 ? 3 : 0, choice & 8 ? 1 : SIZE_MAX)) {
        tables.graft(*fold, fold->trace.tool);
        check_rules(*fold, tables);
    }
    for (Names *names : {&tables.passes, &tables.subjects})
        names->drain([](const Name &name) { require(hash_of(name.text) == name.hash, "a name is intact"); });
}

}  // namespace
}  // namespace passtime

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *reader = std::getenv("PASSTIME_FUZZ_READER");
    try {
        passtime::read({reinterpret_cast<const char *>(data), size}, reader ? reader : "chrome");
    } catch (const passtime::Fault &) {
    }
    return 0;
}
