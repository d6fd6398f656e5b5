/* Charges the bytes that Python's allocators are asked for to the innermost pass. */
#pragma once

#include <dlfcn.h>

#include "text.h"

/* PyMemAllocatorEx and its two functions are outside the stable ABI, so they are looked up when needed. */
typedef struct {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *memory, size_t size);
    void (*free)(void *context, void *memory);
} Allocator;

/* The raw domain, 0, is left alone: the other two pass large requests on to it. */
enum { MEM_DOMAIN = 1, OBJECT_DOMAIN };

static inline void *charged(void *memory, size_t size) {
    pt_thread *thread = memory ? pt_current() : NULL;
    if (thread) thread->cell->record->allocated_bytes += (int64_t)size;
    return memory;
}

static void *counting_malloc(void *context, size_t size) {
    Allocator *inner = context;
    return charged(inner->malloc(inner->context, size), size);
}

static void *counting_calloc(void *context, size_t count, size_t size) {
    Allocator *inner = context;
    return charged(inner->calloc(inner->context, count, size), count * size);
}

/* The old size is not known. Python grows lists and strings in small steps, so charging every new size would
 * be quadratic; a block that stays in place is not charged again. */
static void *counting_realloc(void *context, void *memory, size_t size) {
    Allocator *inner = context;
    uintptr_t before = (uintptr_t)memory;
    void *after = inner->realloc(inner->context, memory, size);
    return (uintptr_t)after == before ? after : charged(after, size);
}

static void counting_free(void *context, void *memory) {
    Allocator *inner = context;
    inner->free(inner->context, memory);
}

static PyObject *count_allocations(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    static Allocator inner[OBJECT_DOMAIN + 1];
    void (*get)(int, Allocator *) = dlsym(RTLD_DEFAULT, "PyMem_GetAllocator");
    void (*set)(int, Allocator *) = dlsym(RTLD_DEFAULT, "PyMem_SetAllocator");
    if (!get || !set) return PyErr_Format(PyExc_RuntimeError, "this Python does not export PyMem_SetAllocator");
    for (int domain = MEM_DOMAIN; domain <= OBJECT_DOMAIN && !inner[domain].malloc; domain++) {
        Allocator counting = {&inner[domain], counting_malloc, counting_calloc, counting_realloc, counting_free};
        get(domain, &inner[domain]);
        set(domain, &counting);
    }
    Py_RETURN_NONE;
}
