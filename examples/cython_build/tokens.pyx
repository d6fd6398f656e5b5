def tokens(str text):
    cdef Py_ssize_t start = 0, end
    while start < len(text):
        end = start + 1
        if text[start].isalnum():
            while end < len(text) and text[end].isalnum():
                end += 1
        if not text[start].isspace():
            yield text[start:end]
        start = end
