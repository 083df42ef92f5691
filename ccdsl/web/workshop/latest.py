"""Slow jobs of which only the latest matters."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from nicegui import background_tasks

Question = TypeVar("Question")


class Latest(Generic[Question]):
    """Answers one question at a time, and skips any that a later one has overtaken."""

    def __init__(self, answer: Callable[[Question], Awaitable[None]]) -> None:
        self.question: Question | None = None
        self._answer, self._is_busy = answer, False

    def ask(self, question: Question | None) -> None:
        if question != self.question:
            self.question = question
            if not self._is_busy:
                self._is_busy = True
                background_tasks.create(self._work())

    async def _work(self) -> None:
        try:
            answered = None
            while self.question is not None and self.question is not answered:
                await self._answer(answered := self.question)
        finally:
            self._is_busy = False
