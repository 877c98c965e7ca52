"""Faults in the C++ sources that no compiler reports."""

import re
from collections import defaultdict
from pathlib import Path


def test_no_two_headers_define_one_type():
    """The linker would give both types one copy of, say, std::vector's code."""
    headers = defaultdict(list)
    for path in (Path(__file__).parents[1] / "cpp").rglob("*.hpp"):
        namespace = None
        for line in path.read_text(encoding="utf-8").splitlines():
            if opened := re.match(r"namespace ([\w:]+) \{", line):
                namespace = opened[1]
            elif defined := re.match(r"(?:template .*> )?(?:struct|class) (\w+) [:{]", line):
                headers[namespace, defined[1]].append(path.name)
    assert len(headers) > 50
    assert {name: found for name, found in headers.items() if len(found) > 1} == {}
