/* A library that does nothing, for 32-bit programs to preload. environment.c says when they are asked to. */
typedef int nothing;
