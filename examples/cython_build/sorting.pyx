def merge_sort(list items):
    if len(items) < 2:
        return items
    cdef Py_ssize_t middle = len(items) // 2, i = 0, j = 0
    cdef list left = merge_sort(items[:middle]), right = merge_sort(items[middle:]), merged = []
    while i < len(left) and j < len(right):
        if right[j] < left[i]:
            merged.append(right[j])
            j += 1
        else:
            merged.append(left[i])
            i += 1
    return merged + left[i:] + right[j:]
