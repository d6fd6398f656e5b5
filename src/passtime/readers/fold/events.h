// From a JSON document to the fields of its trace events.
#pragma once

#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "numbering.h"

namespace passtime {

constexpr int64_t ABSENT = INT64_MIN;

// The texts last until the next document is parsed.
struct Event {
    Text name, pid, tid;  // the ids as they are written, since some producers use strings
    Text detail;          // args.detail, or a process's args.name
    Text path;            // tsc's args.path or args.configFilePath
    int64_t ts = ABSENT, dur = ABSENT, count = ABSENT;
    char phase = 0;
};

// One to eight digits, padded with zeros to one word, are converted without a branch.
inline uint64_t padded_digits(Text written) {
    return (load<uint64_t>(written.data()) ^ 0x3030303030303030) << 8 * (8 - written.size());
}

inline uint64_t value_of_digits(uint64_t digits) {
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
}

class EventParser {
  public:
    std::vector<Event> events;
    std::optional<int64_t> epoch_ns;
    bool has_events = false;      // whether there is a list of events, even an empty one
    bool ends_in_events = false;  // whether that list is the last thing in the document

    void forget() {
        events.clear();
        epoch_ns.reset();
        has_events = ends_in_events = false;
    }

    // Returns whether the document is sound. SIMDJSON_PADDING bytes must follow it.
    bool parse(Text json) {
        forget();
        has_escapes_ = json.find('\\') != Text::npos;
        try {
            simdjson::ondemand::document document =
                parser_.iterate(json.data(), json.size(), json.size() + simdjson::SIMDJSON_PADDING);
            if (document.type() == Type::array)
                read_events(document.get_array());
            else
                read_container(document.get_object());
            return document.at_end();
        } catch (const simdjson::simdjson_error &error) {
            if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
            return false;
        }
    }

  private:
    using Value = simdjson::ondemand::value;
    using Type = simdjson::ondemand::json_type;

    // Keys are compared with their closing quote. The padding makes it safe to look past a short one.
    template <size_t size>
    static bool is(const char *key, const char (&expected)[size]) {
        return std::memcmp(key, expected, size - 1) == 0;
    }

    void read_container(simdjson::ondemand::object container) {
        for (simdjson::ondemand::field field : container) {
            const char *key = field.key().raw();
            ends_in_events = false;
            if (is(key, "traceEvents\"")) read_events(field.value().get_array());
            if (is(key, "beginningOfTime\""))
                if (int64_t ns = nanoseconds(field.value()); ns != ABSENT) epoch_ns = ns;
        }
    }

    void read_events(simdjson::ondemand::array list) {
        has_events = ends_in_events = true;
        for (simdjson::ondemand::object fields : list) {
            Event &event = events.emplace_back(blank_);
            for (simdjson::ondemand::field field : fields)
                read_field(field.key().raw(), field.value(), event);
        }
    }

    simdjson_really_inline void read_field(const char *key, Value &value, Event &event) {
        if (is(key, "pid\"")) {
            event.pid = token(value);
        } else if (is(key, "tid\"")) {
            event.tid = token(value);
        } else if (is(key, "ts\"")) {
            event.ts = nanoseconds(value);
        } else if (is(key, "ph\"")) {
            Text phase = token(value);
            event.phase = phase.size() == 3 ? phase[1] : '?';
        } else if (is(key, "dur\"")) {
            event.dur = nanoseconds(value);
        } else if (is(key, "name\"")) {
            event.name = text(value);
        } else if (is(key, "args\"") && value.raw_json_token()[0] == '{') {
            for (simdjson::ondemand::field argument : value.get_object()) {
                const char *name = argument.key().raw();
                if (is(name, "detail\"") || (is(name, "name\"") && may_be_metadata(event)))
                    event.detail = text(argument.value());
                else if (is(name, "count\""))
                    event.count = whole_number(argument.value());
                else if (is(name, "path\"") || is(name, "configFilePath\""))
                    event.path = text(argument.value());
            }
        }
    }

    static bool may_be_metadata(const Event &event) {
        return event.detail.empty() && (!event.phase || event.phase == 'M');
    }

    simdjson_really_inline static Text token(Value &value) {
        Text written = value.raw_json_token();
        while (simdjson_unlikely(!written.empty() && uint8_t(written.back()) <= ' '))
            written.remove_suffix(1);
        return written;
    }

    // Few strings have escapes, so most need no copy. Anything but a string is empty.
    simdjson_really_inline Text text(Value &value) {
        Text written = token(value);
        if (written.size() < 2 || written[0] != '"') return {};
        if (has_escapes_ && written.find('\\') != Text::npos) return value.get_string(true);
        return {written.data() + 1, written.size() - 2};
    }

    // From microseconds. Anything but a number is ABSENT.
    simdjson_really_inline static int64_t nanoseconds(Value &value) {
        Text written = token(value);
        if (!SIMDJSON_IS_BIG_ENDIAN && written.size() - 1 < 8) {
            uint64_t digits = padded_digits(written);
            if (!((digits | (digits + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0))
                return value_of_digits(digits) * 1000;
        }
        return long_nanoseconds(written);
    }

    // In any spelling that a time may have. A general trace can count anything, so no size is a fault.
    simdjson_never_inline static int64_t whole_number(Value &value) {
        Text written = token(value);
        if (written.size() > 15 || written.find_first_of("eE") != Text::npos) return ABSENT;
        int64_t thousandths = nanoseconds(value);
        return thousandths == ABSENT ? ABSENT : thousandths / 1000;
    }

    simdjson_never_inline static int64_t long_nanoseconds(Text written) {
        int64_t whole;
        auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), whole);
        bool is_integer = error == std::errc() && end == written.data() + written.size();
        return is_integer && whole >= 0 && whole < MAX_NS / 1000 ? whole * 1000
                                                                 : uncommon_nanoseconds(written);
    }

    // A double cannot hold microseconds since 1970 with a fraction, so the fraction is parsed on its own.
    simdjson_never_inline static int64_t uncommon_nanoseconds(Text written) {
        if (written.size() > 2 && written[0] == '"') written = written.substr(1, written.size() - 2);
        size_t point = written.find_first_of("eE") == Text::npos ? written.find('.') : Text::npos;
        double whole, fraction = 0;
        if (!number(std::string(written.substr(0, point)), whole)) return ABSENT;
        if (point != Text::npos && !number("0" + std::string(written.substr(point)), fraction)) return ABSENT;
        if (written[0] == '-') fraction = -fraction;
        if (std::fabs(whole) > MAX_NS / 1000) return in_range(INT64_MAX);
        double integer = std::trunc(whole);
        return in_range(int64_t(integer) * 1000 + std::llround((whole - integer + fraction) * 1000));
    }

    static bool number(std::string digits, double &result) {
        digits.append(simdjson::SIMDJSON_PADDING, ' ');
        auto bytes = reinterpret_cast<const uint8_t *>(digits.data());
        return !simdjson::builtin::numberparsing::parse_double(bytes).get(result);
    }

    simdjson::ondemand::parser parser_;
    Event blank_;  // copying it is quicker than the `rep stos` with which GCC clears a new event
    bool has_escapes_ = false;
};

}  // namespace passtime
