"""Calls and times functions on request, in a process of its own, under any Python.

Each line in is `[module, function, arguments]`, and each line out is `[CPU seconds, result]`.
"""

import importlib
import json
import sys
import time

if __name__ == "__main__":
    for line in sys.stdin:
        module, name, arguments = json.loads(line)
        function = getattr(importlib.import_module(module), name)
        started = time.process_time()
        result = function(*arguments)
        print(json.dumps([time.process_time() - started, result]), flush=True)
