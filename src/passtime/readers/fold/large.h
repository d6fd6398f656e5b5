// An allocator that asks for huge pages once a table is large. A large build's names are looked up at random
// all over a hundred megabytes, and faulting those in by small pages takes as long as filling them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>
#ifdef __linux__
#include <sys/mman.h>
#endif

namespace passtime {

constexpr size_t HUGE_PAGE = size_t{2} << 20;

template <typename Item>
struct Large {
    using value_type = Item;

    Large() = default;
    template <typename Other>
    explicit Large(const Large<Other> & /*other*/) {}
    bool operator==(const Large & /*other*/) const { return true; }
    bool operator!=(const Large & /*other*/) const { return false; }

    Item *allocate(size_t count) {
#ifdef MADV_HUGEPAGE
        if (size_t size = mapped_bytes(count)) {
            void *mapped = mmap(nullptr, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (mapped == MAP_FAILED) throw std::bad_alloc();
            size_t before = -uintptr_t(mapped) % HUGE_PAGE;
            char *aligned = static_cast<char *>(mapped) + before;
            if (before) munmap(mapped, before);
            munmap(aligned + size, HUGE_PAGE - before);
            madvise(aligned, size, MADV_HUGEPAGE);
            return reinterpret_cast<Item *>(aligned);
        }
#endif
        return std::allocator<Item>().allocate(count);
    }

    void deallocate(Item *items, size_t count) {
#ifdef MADV_HUGEPAGE
        if (size_t size = mapped_bytes(count)) return void(munmap(items, size));
#endif
        std::allocator<Item>().deallocate(items, count);
    }

  private:
    // 0 for a table that is not large.
    static size_t mapped_bytes(size_t count) {
        size_t size = count * sizeof(Item);
        return size < HUGE_PAGE ? 0 : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    }
};

template <typename Item>
using LargeVector = std::vector<Item, Large<Item>>;

}  // namespace passtime
