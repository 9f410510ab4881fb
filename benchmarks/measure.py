"""Interleaved timing, so that a busy moment weighs on a case and its baseline alike."""

import statistics
import subprocess
import sys
import time
from typing import NamedTuple

# A child's peak includes that of the process which forked it, so a small one does the forking.
_REPORT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    ms: float
    megabytes: float


def process(argv, cwd, stdin=b"", expect=None):
    """A callable that runs one process, and fails unless its output is as `expect` wants it."""

    def run():
        done = subprocess.run(argv, cwd=cwd, input=stdin, capture_output=True, check=True)
        assert expect is None or expect(done.stdout), (argv, done.stdout, done.stderr)

    return run


def medians(rounds, between=None, **actions):
    """The median milliseconds of each action. Two rounds before them warm the caches."""
    times = {name: [] for name in actions}
    for _ in range(rounds + 2):
        for name, action in actions.items():
            started = time.perf_counter()
            action()
            times[name].append((time.perf_counter() - started) * 1000)
            if between:
                between()
    return {name: statistics.median(values[2:]) for name, values in times.items()}


def peak_megabytes(argv, cwd, stdin):
    reporter = [sys.executable, "-IS", "-c", _REPORT_PEAK, *argv]
    done = subprocess.run(reporter, cwd=cwd, input=stdin, capture_output=True, check=True)
    return int(done.stdout) / (1024**2 if sys.platform == "darwin" else 1024)


def ms(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def ms_and_peak(argv, cwd, stdin):
    """The time includes the start of the process that reports the peak."""
    started = time.perf_counter()
    megabytes = peak_megabytes(argv, cwd, stdin)
    return Cost((time.perf_counter() - started) * 1000, megabytes)
