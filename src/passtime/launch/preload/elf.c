/* Tells from a program's file what preloading would do to it. */
#include "preload.h"

#include <link.h>

#define MAX_SEGMENTS 32
#define MAX_INTERPRETERS 4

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

static bool has_text_at(const image *program, ElfW(Addr) address, const char *text) {
    for (const ElfW(Phdr) *each = program->segments; each < program->segments + program->count; each++) {
        if (each->p_type != PT_LOAD || address - each->p_vaddr >= each->p_filesz) continue;
        char found[128] = "";
        return pread(program->file, found, sizeof found - 1, (off_t)(address - each->p_vaddr + each->p_offset)) > 0 &&
               strstr(found, text);
    }
    return false;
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
    return first && has_text_at(program, names + first, "asan");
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
    if (has_text_at(&program, loader->p_vaddr, "ld-musl")) return IS_FOREIGN;
    return needs_asan_first(&program) ? NEEDS_ASAN_FIRST : LOADS_US;
}

program_kind inspect_program(const char *path) {
    union {
        ElfW(Ehdr) header;
        char line[256];
    } start;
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
