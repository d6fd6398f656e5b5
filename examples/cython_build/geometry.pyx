from libc.math cimport sqrt


cdef class Point:
    cdef readonly double x, y

    def __init__(self, double x, double y):
        self.x, self.y = x, y

    cpdef double distance(self, Point other):
        return sqrt((self.x - other.x) ** 2 + (self.y - other.y) ** 2)


def perimeter(points):
    return sum(a.distance(b) for a, b in zip(points, points[1:] + points[:1]))


def norm(double[:] vector):
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(vector.shape[0]):
        total += vector[index] * vector[index]
    return sqrt(total)
