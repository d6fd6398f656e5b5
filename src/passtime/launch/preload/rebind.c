/* Changes where a compiler's calls to a library go. Unlike a function that we export, this touches no other program. */
#include "compiler.h"

#include <link.h>
#include <sys/mman.h>

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); /* our own header */

typedef struct {
    const stand_in *stand_ins;
    bool in_libraries;
    unsigned found;
} rebinding;

static const stand_in *stand_in_for(const stand_in *each, const char *symbol) {
    while (each->symbol && (each->symbol[0] != symbol[0] || strcmp(each->symbol, symbol) != 0)) each++;
    return each->symbol ? each : NULL;
}

static void rebind_table(rebinding *job, ElfW(Addr) base, const ElfW(Addr) *tags, ElfW(Addr) from, ElfW(Addr) to) {
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)tags[DT_SYMTAB];
    for (const ElfW(Rela) *entry = (const ElfW(Rela) *)from; entry < (const ElfW(Rela) *)to; entry++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
        if (symbol == symbols || symbol->st_shndx != SHN_UNDEF || entry->r_addend) continue;
        const stand_in *chosen = stand_in_for(job->stand_ins, (const char *)tags[DT_STRTAB] + symbol->st_name);
        if (!chosen) continue;
        ElfW(Addr) slot = base + entry->r_offset, page = slot & ~(ElfW(Addr))(getpagesize() - 1);
        if (mprotect((void *)page, 1, PROT_READ | PROT_WRITE) != 0) continue;
        *(void **)slot = chosen->replacement;
        job->found |= 1U << (chosen - job->stand_ins);
    }
}

static int rebind_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    rebinding *job = data;
    ElfW(Addr) tags[DT_NUM] = {0}, base = object->dlpi_addr, relative = 0;
    if (base == (ElfW(Addr))&__ehdr_start) return 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        /* The loader has made the addresses absolute only where the segment is writable. */
        if (segment->p_type != PT_DYNAMIC || !(segment->p_flags & PF_W) || strstr(object->dlpi_name, "vdso")) continue;
        for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(base + segment->p_vaddr); entry->d_tag; entry++) {
            if (entry->d_tag > 0 && entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_ptr;
            if (entry->d_tag == DT_RELACOUNT) relative = entry->d_un.d_val * sizeof(ElfW(Rela));
        }
    }
    if (tags[DT_PLTREL] == DT_RELA) rebind_table(job, base, tags, tags[DT_JMPREL], tags[DT_JMPREL] + tags[DT_PLTRELSZ]);
    rebind_table(job, base, tags, tags[DT_RELA] + relative, tags[DT_RELA] + tags[DT_RELASZ]);
    return !job->in_libraries; /* the program itself comes first */
}

unsigned rebind(const stand_in *stand_ins, bool in_libraries) {
    rebinding job = {stand_ins, in_libraries, 0};
    if (sizeof(void *) == 8) dl_iterate_phdr(rebind_object, &job);
    return job.found;
}

/* libLLVM-14.so.1, libLLVM.so.19.1 */
static int llvm_version_of(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    const char *name = base_name(object->dlpi_name), *digits = strpbrk(name, "123456789");
    return digits && (starts_with(name, "libLLVM-") || starts_with(name, "libLLVM.so")) ? atoi(digits) : 0;
}

int loaded_llvm_version(void) { return dl_iterate_phdr(llvm_version_of, NULL); }

static int search_object(struct dl_phdr_info *object, size_t size, void *text) {
    (void)size;
    if (object->dlpi_addr == (ElfW(Addr))&__ehdr_start) return 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz, text, strlen(text)))
            return 1;
    return 0;
}

bool program_has_text(const char *text) { return dl_iterate_phdr(search_object, (void *)text); }
