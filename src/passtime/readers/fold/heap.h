// Two hints to glibc's allocator. They do no harm to any other.
#pragma once

#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace passtime {

// Until it has seen one large block freed, glibc hands memory back to the system after each file, only to
// fault it in again for the next.
inline void keep_free_memory() {
    void *volatile block = std::malloc(8 << 20);
    std::free(block);
}

// Python's strings do not come from the heaps of the threads that read, so they cannot reuse those.
inline void return_free_memory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

}  // namespace passtime
