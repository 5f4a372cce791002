"""Reading, computing and drawing school mathematics.

The server imports `schemas`, `worker` and `figures` only. Whatever imports sympy runs in the worker.
"""
