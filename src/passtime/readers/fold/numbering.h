// Hash tables that number their keys from 0, in order of arrival. The standard library's allocate a node per
// key, and the fold looks up three keys per span.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "fault.h"
#include "large.h"

namespace passtime {

using Text = std::string_view;
constexpr int32_t NONE = -1;

inline uint64_t mix(uint64_t a, uint64_t b) {
    __uint128_t product = __uint128_t(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
    return uint64_t(product) ^ uint64_t(product >> 64);
}

template <typename Number>
inline Number load(const char *bytes) {
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

// As `==`, without a call for the short texts that every event has: its ids and its name.
__attribute__((always_inline)) inline bool same(Text a, Text b) {
    size_t size = a.size();
    if (size != b.size()) return false;
    auto differ = [&](auto word, size_t at) {
        return load<decltype(word)>(a.data() + at) ^ load<decltype(word)>(b.data() + at);
    };
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (size > 32 || size < 4) return a == b;
    if (size < 8) return !(differ(narrow, 0) | differ(narrow, size - 4));
    size_t last = size - 8;
    return !(differ(wide, 0) | differ(wide, std::min<size_t>(8, last)) |
             differ(wide, std::min<size_t>(16, last)) | differ(wide, last));
}

inline uint32_t hash_of(Text text) {
    const char *at = text.data(), *end = at + text.size();
    auto word = load<uint64_t>;
    uint64_t hash = text.size();
    if (text.size() > 32) {
        // Two chains of products run at once. Templates' names are hundreds of bytes long.
        uint64_t other = ~hash;
        for (; end - at > 32; at += 32) {
            hash = mix(word(at), word(at + 8) ^ hash);
            other = mix(word(at + 16), word(at + 24) ^ other);
        }
        return mix(word(end - 32), word(end - 24) ^ hash) + mix(word(end - 16), word(end - 8) ^ other);
    }
    if (text.size() >= 16) return mix(word(at) + hash, word(at + 8)) + mix(word(end - 8), word(end - 16));
    if (text.size() >= 8) return mix(word(at) + hash, word(end - 8));
    for (; at != end; at++) hash = hash << 8 | uint8_t(*at);
    return mix(hash, 0);
}

// From a hash to a number, by linear probing. The caller keeps the keys.
class Slots {
  public:
    // The number for which `matches` holds. If there is none, it is the next unused one.
    template <typename Matches>
    int32_t number(uint32_t hash, Matches matches) {
        if (size_t(count_) * 2 >= slots_.size())
            grow(std::max<size_t>(16, slots_.size() * (slots_.size() < 65536 ? 4 : 2)));
        size_t mask = slots_.size() - 1;
        for (size_t at = hash & mask;; at = (at + 1) & mask) {
            Slot &slot = slots_[at];
            if (slot.number == NONE) return (slot = {hash, count_++}).number;
            if (slot.hash == hash && matches(slot.number)) return slot.number;
        }
    }

    // Where `number` will look first, and the number that is there.
    void prefetch(uint32_t hash) const { __builtin_prefetch(slots_.data() + (hash & (slots_.size() - 1))); }
    int32_t likely(uint32_t hash) const {
        Slot slot = slots_[hash & (slots_.size() - 1)];
        return slot.hash == hash ? slot.number : NONE;
    }

    void reserve(size_t count) {
        size_t size = std::max<size_t>(16, slots_.size());
        while (count * 2 >= size) size *= 2;
        if (size > slots_.size()) grow(size);
    }

  private:
    struct Slot {
        uint32_t hash = 0;
        int32_t number = NONE;
    };

    __attribute__((noinline)) void grow(size_t size) {
        check(count_, LABELS);
        LargeVector<Slot> larger(size);
        size_t mask = larger.size() - 1;
        for (Slot slot : slots_) {
            if (slot.number == NONE) continue;
            size_t at = slot.hash & mask;
            while (larger[at].number != NONE) at = (at + 1) & mask;
            larger[at] = slot;
        }
        slots_.swap(larger);
    }

    LargeVector<Slot> slots_;
    int32_t count_ = 0;
};

inline uint64_t joined(int32_t a, int32_t b) { return uint64_t(uint32_t(a)) << 32 | uint32_t(b); }

// Numbers pairs of integers.
class Pairs {
  public:
    int32_t number(int32_t a, int32_t b) {
        uint64_t key = joined(a, b);
        int32_t found = slots_.number(mix(key, 0), [&](int32_t other) { return keys_[other] == key; });
        if (size_t(found) == keys_.size()) keys_.push_back(key);
        return found;
    }

  private:
    Slots slots_;
    std::vector<uint64_t> keys_;
};

struct Name {
    Text text;
    int32_t scope;  // the tool of a pass, or the kind of a subject
    uint32_t hash;  // of the text alone, so that it holds in any scope
};

// Numbers names, and owns a copy of each.
class Names {
  public:
    size_t size() const { return names_.size(); }
    const Name &operator[](size_t label) const { return names_[label]; }

    // Before the first name.
    void reserve(size_t count, size_t bytes) {
        slots_.reserve(count);
        names_.reserve(count);
        add_block(bytes);
    }

    int32_t label(int32_t scope, Text text) { return label({text, scope, hash_of(text)}); }

    int32_t label(const Name &name) {
        auto matches = [&](int32_t other) {
            return names_[other].scope == name.scope && same(names_[other].text, name.text);
        };
        int32_t found = slots_.number(key_of(name), matches);
        if (size_t(found) == size()) keep(name);
        return found;
    }

    // The labels of many names. Each takes three reads from far memory, so those are begun some names ahead.
    std::vector<int32_t> labels(const std::vector<const Name *> &names) {
        constexpr size_t AHEAD = 6;
        slots_.reserve(size() + names.size());
        auto likely = [&](size_t at) { return at < names.size() ? slots_.likely(key_of(*names[at])) : NONE; };
        std::vector<int32_t> found(names.size());
        for (size_t at = 0; at < names.size(); at++) {
            if (at + 3 * AHEAD < names.size()) slots_.prefetch(key_of(*names[at + 3 * AHEAD]));
            if (int32_t other = likely(at + 2 * AHEAD); other != NONE) __builtin_prefetch(&names_[other]);
            if (int32_t other = likely(at + AHEAD); other != NONE) {
                Text text = names_[other].text;
                for (size_t byte = 0; byte < std::min<size_t>(text.size() + 63, 512); byte += 64)
                    __builtin_prefetch(text.data() + byte);
            }
            found[at] = label(*names[at]);
        }
        return found;
    }

    // Hand over every name in order, freeing the text on the way so that it is never held twice.
    template <typename Take>
    void drain(Take take) {
        Names all = std::move(*this);
        *this = Names();
        all.slots_ = Slots();
        size_t block = 0;
        for (const Name &name : all.names_) {
            bool begins_block =
                block + 1 < all.blocks_.size() && name.text.data() == all.blocks_[block + 1].get();
            if (begins_block) all.blocks_[block++].reset();
            take(name);
        }
    }

  private:
    struct Free {
        size_t size;
        void operator()(char *block) const { Large<char>().deallocate(block, size); }
    };

    static uint32_t key_of(const Name &name) { return name.hash + uint32_t(name.scope) * 0x9E3779B1; }

    __attribute__((noinline)) void keep(Name name) {
        names_.push_back({copy(name.text), name.scope, name.hash});
    }

    void add_block(size_t bytes) {
        std::unique_ptr<char, Free> block(Large<char>().allocate(bytes), Free{bytes});
        free_ = blocks_.emplace_back(std::move(block)).get();
        room_ = bytes;
    }

    Text copy(Text text) {
        if (text.empty()) return "";
        if (text.size() > room_) {
            size_t usual = blocks_.size() < 16 ? size_t{4096} << std::min<size_t>(blocks_.size(), 7) : HUGE_PAGE;
            add_block(std::max(text.size(), usual));
        }
        Text copied(static_cast<char *>(std::memcpy(free_, text.data(), text.size())), text.size());
        free_ += text.size();
        room_ -= text.size();
        return copied;
    }

    Slots slots_;
    LargeVector<Name> names_;
    std::vector<std::unique_ptr<char, Free>> blocks_;
    char *free_ = nullptr;
    size_t room_ = 0;
};

}  // namespace passtime
