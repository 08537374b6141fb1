"""Sonde's profiler for Python, over its C API. See docs/bindings.md.

with sonde.region("solve"):
    ...
"""

from __future__ import annotations

import ctypes
import functools
import inspect
import os
import warnings
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, TypeVar, cast, overload

__all__ = [
    "ConfigError",
    "ConfigManager",
    "Region",
    "add_count",
    "add_work",
    "begin",
    "end",
    "iteration",
    "loop",
    "record_value",
    "region",
    "set_metadata",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OK, _HELP, _BAD_CONFIG, _BAD_OUTPUT, _NO_GPU = range(5)


def _load() -> ctypes.CDLL:
    """A process must have one libsonde, so the copy of `sonde run` or an extension comes first."""
    name = "libsonde.so.0"
    try:
        return ctypes.CDLL(name, mode=os.RTLD_NOLOAD)
    except OSError:
        beside = Path(__file__).resolve().parents[2] / name
    try:
        return ctypes.CDLL(str(beside) if beside.exists() else name)
    except OSError as error:
        raise ImportError(f"{error}; it belongs in {beside.parent} or LD_LIBRARY_PATH") from None


_library = _load()


def _bind(name: str, result: Any, *arguments: Any, may_wait: bool = True) -> Any:
    """Calls that never wait keep the GIL, so that no other thread's time falls into them."""
    prototype = ctypes.CFUNCTYPE if may_wait else ctypes.PYFUNCTYPE
    return prototype(result, *arguments)((f"sonde_{name}", _library))


_begin = _bind("begin_n", None, c_char_p, c_size_t, may_wait=False)
_begin_loop = _bind("begin_loop_n", None, c_char_p, c_size_t, may_wait=False)
_end = _bind("end_n", None, c_char_p, c_size_t, may_wait=False)
_iteration = _bind("count_iteration", None, may_wait=False)
_add_work = _bind("add_work", None, c_double, c_double, c_int, may_wait=False)
_add_count = _bind("add_count", None, c_char_p, c_double, may_wait=False)
_record_value = _bind("record_value", None, c_char_p, c_double, may_wait=False)
_set_metadata = _bind("set_metadata", None, c_char_p, c_char_p)
_create = _bind("manager_create", c_void_p)
_destroy = _bind("manager_destroy", None, c_void_p)
_add = _bind("manager_add", c_int, c_void_p, c_char_p)
_set_default = _bind("manager_set_default", c_int, c_void_p, c_char_p, c_char_p, c_char_p)
_message = _bind("manager_message", c_char_p, c_void_p)
_start = _bind("manager_start", None, c_void_p)
_stop = _bind("manager_stop", None, c_void_p)
_flush = _bind("manager_flush", None, c_void_p)

__version__: str = _bind("version", c_char_p)().decode()


def _encoded(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    return text.encode("utf-8", "surrogateescape")


def _text(value: object) -> bytes:
    return _encoded(str(value).lower() if isinstance(value, bool) else str(value))


class Region:
    """A context manager or a decorator. It may be used again, inside itself and on any thread."""

    __slots__ = ("_begin", "_length", "_name")

    def __init__(self, name: str, *, is_loop: bool = False) -> None:
        self._name = _encoded(name)
        self._length = c_size_t(len(self._name))
        self._begin = _begin_loop if is_loop else _begin

    def __enter__(self) -> None:
        self._begin(self._name, self._length)

    def __exit__(self, *exception: object) -> None:
        _end(self._name, self._length)

    def __call__(self, function: _Function) -> _Function:
        pausing = (
            inspect.isgeneratorfunction,
            inspect.iscoroutinefunction,
            inspect.isasyncgenfunction,
        )
        if any(is_kind(function) for is_kind in pausing):
            raise TypeError(
                f"{function.__qualname__} returns before its work is done; "
                "put a region around the code that drives it"
            )

        @functools.wraps(function)
        def measured(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(_Function, measured)


@overload
def region(name: str) -> Region: ...
@overload
def region(name: _Function) -> _Function: ...
def region(name: str | _Function) -> Region | _Function:
    """`with region("name"):`, `@region("name")`, or `@region` for the function's own name."""
    return Region(name.__qualname__)(name) if callable(name) else Region(name)


def loop(name: str) -> Region:
    """A region that also counts calls of iteration()."""
    return Region(name, is_loop=True)


def iteration() -> None:
    """Counts one iteration of the innermost loop on this thread, or of the one it works for."""
    _iteration()


def begin(name: str) -> None:
    """Opens a region where `with` cannot, as in a pair of callbacks."""
    Region(name).__enter__()


def end(name: str) -> None:
    """Closes the innermost region open on this thread, which must be of this name."""
    Region(name).__exit__()


def add_work(bytes_moved: float, flops: float, precision: int = 64) -> None:
    """Declares work of the innermost region, for the roofline."""
    if precision not in (32, 64):
        raise ValueError(f"the precision is 32 or 64, not {precision!r}")
    _add_work(bytes_moved, flops, precision)


def add_count(name: str, amount: float = 1) -> None:
    """Adds to a counter of the innermost region, which becomes a column of the reports."""
    _add_count(_encoded(name), float(amount))


def record_value(name: str, value: float) -> None:
    """Gives a value to the innermost region; reports show the largest."""
    _record_value(_encoded(name), float(value))


def set_metadata(key: str, value: object) -> None:
    """Describes the run in every report of this process. A later value wins."""
    _set_metadata(_encoded(key), _text(value))


class ConfigError(ValueError):
    """A fault in a configuration; or, if it asks for help, the help text."""


class ConfigManager:
    """Chooses reports from inside the program. `with` starts it, and at the end stops and flushes.

    One that has been started since its last flush writes its reports when closed, or at exit.
    """

    def __init__(self, config: str = "") -> None:
        self._handle: int | None = _create()
        try:
            if config:
                self._check(_add(self._open(), _encoded(config)))
        except BaseException:
            self.close()
            raise

    def add(self, config: str) -> None:
        """Raises ConfigError, or OSError if an output cannot be written; nothing is added then."""
        self._check(_add(self._open(), _encoded(config)))

    def set_default(self, option: str, value: object, recipe: str = "") -> None:
        """For recipes added later: the one named, or all."""
        self._check(_set_default(self._open(), _encoded(recipe), _encoded(option), _text(value)))

    def start(self) -> None:
        _start(self._open())

    def stop(self) -> None:
        _stop(self._open())

    def flush(self) -> None:
        """Waits for the GPU, and writes the reports of everything since the first start."""
        _flush(self._open())

    def close(self) -> None:
        handle, self._handle = self._handle, None
        _destroy(handle)

    def __enter__(self) -> ConfigManager:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._handle is not None:
            self.stop()
            self.flush()

    def _open(self) -> int:
        if self._handle is None:
            raise ValueError("the manager is closed, or was made in a forked child")
        return self._handle

    def _check(self, status: int) -> None:
        message = _message(self._handle).decode("utf-8", "backslashreplace")
        if status == _NO_GPU:
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        elif status != _OK:
            raise OSError(message) if status == _BAD_OUTPUT else ConfigError(message)
