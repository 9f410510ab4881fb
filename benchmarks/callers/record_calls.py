"""A pytest plugin for the measured project: which line entered which function.

It runs in that project's environment, and keeps the tests from any server but their own.
"""

import contextlib
import json
import os
import sys
import threading
import weakref

_ROOT = os.getcwd() + os.sep
_LOCAL_HOSTS = (None, "", "localhost", "127.0.0.1", "::1", b"localhost", b"127.0.0.1", b"::1")
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_calls = set()
_own_sockets = weakref.WeakSet()


def _record(frame, event, _argument):
    if event != "call" or not frame.f_code.co_filename.startswith(_ROOT):
        return
    caller = frame.f_back
    # `with opened():` enters a generator through contextlib.
    while caller and caller.f_code.co_filename == contextlib.__file__:
        caller = caller.f_back
    if caller and caller.f_code.co_filename.startswith(_ROOT):
        code = frame.f_code
        _calls.add(
            (code.co_filename, code.co_firstlineno, caller.f_code.co_filename, caller.f_lineno)
        )


def _is_own_server(address):
    bound = [socket.getsockname() for socket in list(_own_sockets) if socket.fileno() >= 0]
    if not isinstance(address, tuple):
        return address in bound
    ports = [name[1] for name in bound if isinstance(name, tuple)]
    return address[0] in _LOCAL_HOSTS and address[1] in ports


def _refuse_other_servers(event, arguments):
    if event == "socket.bind":
        _own_sockets.add(arguments[0])
    if event in ("socket.connect", "socket.sendto") and not _is_own_server(arguments[1]):
        raise ConnectionRefusedError(f"{arguments[1]} is no server of these tests")
    if event in _LOOKUPS and arguments[0] not in _LOCAL_HOSTS:
        raise OSError(f"{arguments[0]} is not this machine")


def pytest_load_initial_conftests():
    sys.addaudithook(_refuse_other_servers)
    threading.setprofile(_record)
    sys.setprofile(_record)


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not item.get_closest_marker("network")]


def pytest_runtest_setup():
    sys.setprofile(_record)  # Python drops it when a test overflows the stack


def pytest_unconfigure():
    sys.setprofile(None)

    def relative(file):
        return file.removeprefix(_ROOT).replace(os.sep, "/")

    calls = [
        (relative(callee_file), callee_line, relative(caller_file), caller_line)
        for callee_file, callee_line, caller_file, caller_line in list(_calls)
    ]
    with open(os.environ["RECORDED_CALLS"], "w") as file:
        json.dump(calls, file)
