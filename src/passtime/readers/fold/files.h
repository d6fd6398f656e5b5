// Reads plain files without Python, whose lock would otherwise change hands at every system call.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "chrome.h"
#include "fold.h"

namespace passtime {

using Folds = std::vector<std::unique_ptr<Fold>>;

// Feeds the rest of a file. Returns errno, or 0.
inline int feed_from(int file, off_t offset, Reader &reader) {
    thread_local std::vector<char> part(size_t{128} << 10);  // it stays in the processor's cache
    for (;;) {
        ssize_t size = pread(file, part.data(), part.size(), offset);
        if (size == 0) return 0;
        if (size < 0 && errno != EINTR) return errno;
        if (size < 0) continue;
        reader.feed(Text(part.data(), size));
        offset += size;
    }
}

// None unless it is a sound Chrome trace as it lies. The caller then takes the slow way, which says why.
inline Folds fold_file(const char *path, size_t likely_bytes, size_t span_limit, size_t subject_limit) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return {};
    Folds folds;
    try {
        ChromeReader reader(true);
        reader.expect(likely_bytes);
        if (!feed_from(file, 0, reader)) folds = fold_all(reader, span_limit, subject_limit);
    } catch (const std::exception &) {
        folds.clear();
    }
    close(file);
    return folds;
}

}  // namespace passtime
