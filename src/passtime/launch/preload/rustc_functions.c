/* Times the LLVM IR that rustc generates for each instance of a function, which its self-profile does not.
 *
 * The self-profile can name the key of every query instead, but that slows rustc by a fifth and still leaves out
 * this work. So we watch rustc's calls to LLVM: an instance lasts from its first basic block until its last builder
 * is disposed of. The spans are appended to the self-profile as one more page, whose layout is in
 * readers/fold/rustc.h. A rustc that has LLVM linked in makes no calls that can be watched.
 */
#include "compiler.h"

#include <stdatomic.h>
#include <stddef.h>

#define FUNCTIONS_STREAM 3
#define PAGE_HEADER_BYTES 5
#define MAX_PAGE_BYTES (256 << 20)

typedef struct {
    int64_t start_ns, end_ns, name_bytes;
} record;

static struct {
    void *(*append_block)(void *context, void *function, const char *name);
    void (*dispose_builder)(void *builder);
    const char *(*name_of)(void *value, size_t *size);
} llvm;

/* Only the first thread that generates IR touches this, until the exit. */
static struct {
    char *bytes;
    size_t size, capacity, latest; /* the last is the offset of a record */
    void *function;
} page = {.size = PAGE_HEADER_BYTES};

static atomic_flag has_owner = ATOMIC_FLAG_INIT;
static __thread bool is_owner __attribute__((tls_model("initial-exec")));
/* With -Z threads, or without memory. Counts that lack some instances would mislead. */
static atomic_bool is_incomplete;

static bool may_record(void) {
    if (!is_owner && atomic_flag_test_and_set(&has_owner)) is_incomplete = true;
    else is_owner = true;
    return !is_incomplete;
}

static bool make_room(size_t more) {
    if (page.size + more <= page.capacity) return true;
    size_t capacity = 2 * (page.size + more);
    char *larger = page.size + more <= MAX_PAGE_BYTES ? realloc(page.bytes, capacity) : NULL;
    if (!larger) return false;
    page.bytes = larger;
    page.capacity = capacity;
    return true;
}

static void begin_function(void *function) {
    size_t size = 0;
    const char *name = llvm.name_of(function, &size);
    if (!make_room(sizeof(record) + size)) {
        is_incomplete = true;
        return;
    }
    int64_t now = trace_time_ns();
    page.function = function;
    page.latest = page.size;
    memcpy(mempcpy(page.bytes + page.size, &(record){now, now, (int64_t)size}, sizeof(record)), name, size);
    page.size += sizeof(record) + size;
}

/* A function in a later module can have the address of the last one, but its first block is called "start". */
static void *append_block(void *context, void *function, const char *name) {
    if (may_record() && (function != page.function || strcmp(name, "start") == 0)) begin_function(function);
    return llvm.append_block(context, function, name);
}

static void dispose_builder(void *builder) {
    llvm.dispose_builder(builder);
    if (!is_owner || !page.latest) return;
    int64_t now = trace_time_ns();
    memcpy(page.bytes + page.latest + offsetof(record, end_ns), &now, sizeof now);
}

void watch_rust_functions(void) {
    llvm.append_block = dlsym(RTLD_DEFAULT, "LLVMAppendBasicBlockInContext");
    llvm.dispose_builder = dlsym(RTLD_DEFAULT, "LLVMDisposeBuilder");
    llvm.name_of = dlsym(RTLD_DEFAULT, "LLVMGetValueName2");
    if (llvm.append_block && llvm.dispose_builder && llvm.name_of)
        rebind(STAND_INS({"LLVMAppendBasicBlockInContext", append_block}, {"LLVMDisposeBuilder", dispose_builder}),
               true);
}

void append_rust_functions(const char *path) {
    int file = page.latest && !is_incomplete ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0) return;
    uint32_t length = (uint32_t)(page.size - PAGE_HEADER_BYTES);
    page.bytes[0] = FUNCTIONS_STREAM;
    memcpy(page.bytes + 1, &length, sizeof length);
    off_t end = lseek(file, 0, SEEK_END);
    bool is_torn = pt_may_grow_to(end + (off_t)page.size) && write(file, page.bytes, page.size) != (ssize_t)page.size;
    if (is_torn && ftruncate(file, end) != 0) unlink(path);
    close(file);
}
