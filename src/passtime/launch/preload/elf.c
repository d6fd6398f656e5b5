/* Tells from a program's file what preloading would do to it. */
#include "preload.h"

#include <link.h>
#include <sys/mman.h>

#define MAX_SEGMENTS 32
#define MAX_INTERPRETERS 4
#define VERSION_NAMES_END (256 << 10) /* in the C library's file */

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); /* our own header */

typedef struct {
    int file, count;
    ElfW(Phdr) segments[MAX_SEGMENTS];
} image;

static const ElfW(Phdr) *segment_of(const image *program, ElfW(Word) type) {
    for (int index = 0; index < program->count; index++)
        if (program->segments[index].p_type == type) return &program->segments[index];
    return NULL;
}

typedef struct {
    char bytes[512];
} short_text;

static short_text text_at(const image *program, ElfW(Addr) address) {
    short_text found = {""};
    for (const ElfW(Phdr) *each = program->segments; each < program->segments + program->count; each++)
        if (each->p_type == PT_LOAD && address - each->p_vaddr < each->p_filesz &&
            pread(program->file, found.bytes, sizeof found.bytes - 1, (off_t)(address - each->p_vaddr + each->p_offset)) > 0)
            break;
    return found;
}

/* Whether `names` has every version of a symbol that this library needs. */
static bool has_our_versions(const char *names, size_t size) {
    const char *base = (const char *)&__ehdr_start, *strings = NULL, *need = NULL;
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++) {
        /* The loader has made some addresses absolute. */
        const char *place = entry->d_un.d_ptr < (ElfW(Addr))base ? base + entry->d_un.d_ptr : (char *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRTAB) strings = place;
        if (entry->d_tag == DT_VERNEED) need = place;
    }
    for (const ElfW(Verneed) *library; strings && (library = (const ElfW(Verneed) *)need);) {
        const ElfW(Vernaux) *version = (const ElfW(Vernaux) *)(need + library->vn_aux);
        for (int index = 0; index < library->vn_cnt; index++) {
            if (!memmem(names, size, strings + version->vna_name, strlen(strings + version->vna_name) + 1)) return false;
            version = (const ElfW(Vernaux) *)((const char *)version + version->vna_next);
        }
        need = library->vn_next ? need + library->vn_next : NULL;
    }
    return true;
}

/* A program with a loader of its own has the C library that is beside that loader. */
static bool has_older_c_library(const char *loader) {
    if (starts_with(loader, "/lib")) return false;
    char path[sizeof(short_text) + sizeof "libc.so.6"];
    stpcpy(mempcpy(path, loader, (size_t)(base_name(loader) - loader)), "libc.so.6");
    struct stat status;
    int file = stat(path, &status) == 0 && status.st_size >= VERSION_NAMES_END ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    char *names = mmap(NULL, VERSION_NAMES_END, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (names == MAP_FAILED) return false;
    bool is_older = !has_our_versions(names, VERSION_NAMES_END);
    munmap(names, VERSION_NAMES_END);
    return is_older;
}

/* The sanitizer must be the program's first library, or else it would not start in a plain build either. */
static bool needs_asan_first(const image *program) {
    const ElfW(Phdr) *dynamic = segment_of(program, PT_DYNAMIC);
    ElfW(Dyn) entries[128];
    ssize_t size = dynamic ? pread(program->file, entries, sizeof entries, (off_t)dynamic->p_offset) : 0;
    ElfW(Addr) names = 0, first = 0;
    for (int index = 0; index < size / (ssize_t)sizeof *entries && entries[index].d_tag != DT_NULL; index++) {
        if (entries[index].d_tag == DT_STRTAB) names = entries[index].d_un.d_ptr;
        if (entries[index].d_tag == DT_NEEDED && !first) first = entries[index].d_un.d_val;
    }
    return first && strstr(text_at(program, names + first).bytes, "asan");
}

static bool changes_identity(int file) {
    struct stat status;
    return fstat(file, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                         (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

static program_kind inspect_image(int file, const ElfW(Ehdr) *header) {
    if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] || header->e_machine != __ehdr_start.e_machine ||
        changes_identity(file))
        return IS_FOREIGN;
    image program = {.file = file};
    ssize_t size = pread(file, program.segments, sizeof program.segments, (off_t)header->e_phoff);
    program.count = (int)(size / (ssize_t)sizeof *program.segments);
    if (program.count > header->e_phnum) program.count = header->e_phnum;
    const ElfW(Phdr) *loader = segment_of(&program, PT_INTERP);
    if (!loader) return IS_STATIC;
    short_text path = text_at(&program, loader->p_vaddr);
    if (strstr(path.bytes, "ld-musl") || has_older_c_library(path.bytes)) return IS_FOREIGN;
    return needs_asan_first(&program) ? NEEDS_ASAN_FIRST : LOADS_US;
}

program_kind inspect_program(const char *path) {
    union {
        ElfW(Ehdr) header;
        char line[256];
    } start;
    /* It hands its environment to a program for another processor. */
    if (starts_with(base_name(path), "qemu-") && !starts_with(base_name(path), "qemu-system")) return IS_FOREIGN;
    for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
        /* Opening a FIFO would wake its writer. */
        struct stat status;
        int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (file < 0) break;
        memset(&start, 0, sizeof start);
        bool is_image = read(file, &start, sizeof start - 1) > 0 && starts_with(start.line, ELFMAG);
        program_kind kind = is_image ? inspect_image(file, &start.header) : LOADS_US;
        close(file);
        if (!starts_with(start.line, "#!")) return kind;
        char *interpreter = start.line + 2 + strspn(start.line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return LOADS_US;
}

/* For launch/preloading.py, which starts the first program. */
EXPORT int passtime_inspect_program(const char *path) { return (int)inspect_program(path); }
