/* The counters of one object file, and what puts them in a file under `passtime run --blocks`.
 * `passtime instrument` compiles this for each object, with ARRAY, UNIT and COUNT defined.
 */
#define _GNU_SOURCE

#include <pthread.h>

#include "passtime/counters.h"

#if defined(__x86_64__) || defined(__i386__)
#define LARGEST_PAGE 4096
#else
#define LARGEST_PAGE 65536
#endif
#define WHOLE_PAGES ((COUNT * 8 + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE)

/* Weak, because the same unit can be linked in twice. */
__attribute__((weak, visibility("hidden"), aligned(LARGEST_PAGE))) uint64_t ARRAY[WHOLE_PAGES / 8];

__asm__(".pushsection .rodata\n"
        "description: .incbin \"description\"\n"
        "description_end:\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char description[], description_end[];

extern __attribute__((weak)) char __libc_single_threaded;

static char *folder;

static void attach(int keeps_values) {
    int saved = errno;
    pt_unit unit = {UNIT, description, (size_t)(description_end - description), ARRAY, sizeof ARRAY};
    pt_map_counters(&unit, folder, keeps_values);
    errno = saved;
}

static void attach_in_child(void) { attach(0); }

/* Before the program's own constructors. What has been counted even so is kept. */
__attribute__((constructor(1))) static void start(void) {
    const char *given = secure_getenv("PASSTIME_BLOCKS");
    if (!given || !given[0] || ARRAY[0] || !(folder = strdup(given))) return;
    attach(1);
    __atomic_fetch_or(&ARRAY[0], PT_ATTACHED, __ATOMIC_RELAXED);
    pthread_atfork(NULL, NULL, attach_in_child);
}

__attribute__((destructor)) static void finish(void) {
    if (folder && &__libc_single_threaded && !__libc_single_threaded) ARRAY[0] |= PT_HAD_THREADS;
}
