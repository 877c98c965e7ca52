"""The errors that bad input raises. Each is a ValueError that carries its cause and remedies."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self


def as_keyword(name: str, value: Any) -> str:
    return name if value is None or value is ... else f"{name}={value!r}"


class Remedy:
    """One way out of an error.

    Args:
        advice: A clause, in which `{}` stands for the keywords.
        **keywords: What to call again with. `None` leaves an option out, and `...` stands for a
            value that only the caller knows.

    Examples:
        >>> print(Remedy("use {} if they are soft", threshold=0.5))
        use threshold=0.5 if they are soft
    """

    def __init__(self, advice: str, /, **keywords: Any) -> None:
        self.advice, self.keywords = advice, keywords

    def text(self, spell: Callable[[str, Any], str] = as_keyword) -> str:
        """The advice, with each keyword written by `spell`."""
        options = " and ".join(spell(*each) for each in self.keywords.items())
        return self.advice.replace("{}", options) if options else self.advice

    __repr__ = text


class InputError(ValueError):
    """Input that cannot be scored as it is.

    Attributes:
        cause: What is wrong, and where.
        remedies: The ways out, each a `Remedy`.

    Examples:
        >>> error = InputError("it holds fractions", Remedy("cut them with {}", threshold=0.5))
        >>> print(error)
        it holds fractions; cut them with threshold=0.5
        >>> error.remedies[0].keywords
        {'threshold': 0.5}
    """

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def text(self, spell: Callable[[str, Any], str] = as_keyword) -> str:
        """The cause and the remedies, with each keyword written by `spell`."""
        advice = ", or ".join(remedy.text(spell) for remedy in self.remedies)
        separator = "\n" if "\n" in self.cause else "; "
        return self.cause + separator + advice if advice else self.cause

    def within(self, place: str) -> Self:
        """The same error, with the place where it arose before its cause."""
        return type(self)(f"{place}: {self.cause}", *self.remedies)

    def __str__(self) -> str:
        return self.text()


class ReadError(InputError):
    """A file is damaged, past a limit, or holds something other than a mask.

    Examples:
        >>> print(ReadError("cannot read a.png: the file is empty"))
        cannot read a.png: the file is empty
    """


class PairingError(InputError):
    """The sequences, frames or sizes of the two sides do not correspond.

    Examples:
        >>> print(PairingError("b.png has another size", Remedy("use {}", resize=True)))
        b.png has another size; use resize=True
    """


class EncodingError(InputError):
    """What the stored values mean is in doubt, or a frame contradicts what was settled.

    Examples:
        >>> print(EncodingError("it holds fractions", Remedy("use {}", threshold=0.5)))
        it holds fractions; use threshold=0.5
    """


class OptionError(InputError):
    """An option's value is wrong, or does not go with another option.

    Examples:
        >>> print(OptionError("threads must be at least 1"))
        threads must be at least 1
    """
