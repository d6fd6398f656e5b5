"""`passtime instrument`: block counters for C and C++, through clang."""
