"""Which frame goes with which, and in what order, from their names alone."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, takewhile

from maskgauge.errors import PairingError, Remedy

_DIGITS = re.compile(r"([0-9]+)")
_PADDING = re.compile(r"(?<![0-9])0+(?=[0-9])")
_SEPARATORS = re.compile(r"[-_. ]+")
# The words that tools add to a case's name, to say what a file is.
_ROLES = re.compile(
    r"masks?|seg|segmentation|labels?|label(train)?ids|gt|gtfine|gtcoarse|truth|anno|annotation"
    r"|pred|prediction|predicted|results?|res|out|output|trans|cp|alpha|pha|matte"
    r"|img|image|imaging|leftimg8bit",
    re.IGNORECASE,
)
MOST_NAMED = 12


def natural_key(name: str) -> tuple[str, str]:
    """Sorts frame 2 before frame 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name), name


def in_order(names: Iterable[str]) -> list[str]:
    """Sorted by `natural_key`, and quickly so where the numbers are padded alike."""
    names = sorted(names)
    same_layout = len({name.translate(_ZEROED) for name in names}) <= 1
    return names if same_layout else sorted(names, key=natural_key)


_ZEROED = str.maketrans("123456789", "0" * 9)


def composed(name: str) -> str:
    """One spelling for accents: macOS stores them apart from their letters."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def some(names: Sequence[object], most: int = MOST_NAMED) -> str:
    """A list for a message."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(str, islice(names, most))) + rest


def _pattern(name: str) -> str:
    return _DIGITS.sub("0", name)


def _numbers(names: Sequence[str]) -> list[tuple[int, ...]]:
    """The numbers that tell each name from others like it: (1,) for 01_manual2."""
    alike = defaultdict(list)
    for index, name in enumerate(names):
        alike[_pattern(name)].append(index)
    numbers: list[tuple[int, ...]] = [()] * len(names)
    for indices in alike.values():
        fields = list(zip(*(_DIGITS.findall(names[index]) for index in indices), strict=True))
        telling = [field for field in fields if len(set(field)) > 1]
        if not telling:  # A lone name: its longest number is the frame's.
            longest = max((len(field[0]) for field in fields), default=0)
            telling = [field for field in fields if len(field[0]) == longest]
        for index, *digits in zip(indices, *telling, strict=True):
            numbers[index] = tuple(map(int, digits))
    return numbers


def frame_numbers(names: Sequence[str]) -> Sequence[int] | None:
    """Each name's frame number, if all have one and no two the same."""
    if all(name.isascii() and name.isdigit() for name in names):
        numbers = list(map(int, names))
    else:
        numbers = [each[0] for each in _numbers(names) if len(each) == 1]
    if len(numbers) < len(names) or max(numbers, default=0) >= 1 << 62:
        return None
    return None if any(x == y for x, y in pairwise(sorted(numbers))) else array("q", numbers)


def _words(name: str) -> list[str]:
    return _SEPARATORS.split(_PADDING.sub("", composed(name)))


def case_of(name: str) -> tuple[str, ...]:
    """The words of a name, without those at its ends that only say what it is, as in `cat_mask`."""
    words = _words(name)
    for end in (-1, 0):
        while words and _ROLES.fullmatch(words[end]):
            words.pop(end)
    return tuple(words)


def _without_shared(cases: list[tuple[str, ...]], at_end: bool) -> list[tuple[str, ...]]:
    """Drops the words with which all names start, or end."""
    if len(set(cases)) < 2:
        return cases
    columns = zip(*(case[::-1] if at_end else case for case in cases), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
    return [case[: len(case) - shared] if at_end else case[shared:] for case in cases]


def _ambiguous(unclear: Sequence[str]) -> PairingError:
    return PairingError(
        f"the pairing is ambiguous: {some(unclear)}",
        Remedy("give each pair the same file name"),
        Remedy("choose the files with a pattern as the path, such as 'results/*_pred.png'"),
    )


def pair_cases(wanted: Sequence[str], offered: Sequence[str]) -> list[int | None]:
    """Pairs names that differ in what they say the file is, or in a part common to one side.

    Names with different starts do not pair: `cat_a` is not `dog_a`.
    """
    sides = [list(map(case_of, names)) for names in (wanted, offered)]
    first, second = ([cases, _without_shared(cases, at_end=True)] for cases in sides)
    ways = [(x, y) for x in first for y in second]
    ways += [(x, _without_shared(second[1], at_end=False)) for x in first]
    ways += [(_without_shared(first[1], at_end=False), y) for y in second]
    ours, theirs = max(ways, key=lambda way: len(set(way[0]) & set(way[1])))
    shared = set(ours) & set(theirs)
    for cases, names in ((ours, wanted), (theirs, offered)):
        seen: dict[tuple[str, ...], str] = {}
        for case, name in zip(cases, names, strict=True):
            if case in shared and seen.setdefault(case, name) != name:
                raise _ambiguous([f"{seen[case]} and {name} name the same frame"])
    by_case = {case: index for index, case in enumerate(theirs)}
    return [by_case.get(case) for case in ours]


def pair_names(wanted: Sequence[str], offered: Sequence[str]) -> Sequence[int | None]:
    """For each wanted stem, the index of the offered one with the same stem, case or number.

    Position never decides. Raises PairingError where a name fits more than one.
    """
    if wanted == offered:
        return range(len(wanted))
    by_name = {composed(name): index for index, name in enumerate(offered)}
    pairs = [by_name.get(composed(name)) for name in wanted]
    if None not in pairs:
        return pairs

    taken = set(pairs) - {None}
    if not taken and (by_case := pair_cases(wanted, offered)) != pairs:
        return by_case
    by_number = defaultdict(list)
    for index, number in enumerate(_numbers(offered)):
        if number and index not in taken:
            by_number[number].append(index)
    numbered = any(len(set(map(_pattern, names))) == 1 for names in (wanted, offered))

    def could_pair(name: str, other: str) -> bool:
        if taken:  # The sides name frames alike, so only the padding may differ.
            return _pattern(name) == _pattern(other)
        return numbered or name in other or other in name

    claimed: dict[int, str] = {}
    unclear = []
    for index, (name, number) in enumerate(zip(wanted, _numbers(wanted), strict=True)):
        if pairs[index] is not None:
            continue
        fits = [each for each in by_number.get(number, ()) if could_pair(name, offered[each])]
        if len(fits) > 1:
            unclear.append(f"{name} fits {' and '.join(offered[each] for each in fits[:2])}")
        elif fits and claimed.setdefault(fits[0], name) != name:
            unclear.append(f"{offered[fits[0]]} fits {claimed[fits[0]]} and {name}")
        elif fits:
            pairs[index] = fits[0]
    if unclear:
        raise _ambiguous(unclear)
    return pairs
