"""The functions of primitives.c, for the type checker."""

from typing import Any, Callable, NoReturn


def place() -> tuple[int, int]: ...


def wtime() -> float: ...


def barrier() -> None: ...


def bcast(__message: bytes, __root: int) -> bytes: ...


def gather(__message: bytes, __root: int) -> bytes: ...


def abort(__status: int) -> NoReturn: ...


def call_watched(__activity: str, __action: Callable[[], Any]) -> Any: ...
