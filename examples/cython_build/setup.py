"""Four Cython modules, translated by two workers and compiled by two jobs.

passtime run -- python setup.py build_ext -j2
"""

from Cython.Build import cythonize
from setuptools import setup

if __name__ == "__main__":
    setup(name="demo", ext_modules=cythonize("*.pyx", nthreads=2, language_level=3, quiet=True))
