"""A hook for MkDocs, which fills the API reference from the list of public names."""

import ast
from pathlib import Path
from typing import Any

PUBLIC_NAMES = Path(__file__).parents[1] / "python/maskgauge/__init__.pyi"
TOPICS = {
    "scoring": "Scoring arrays",
    "matching": "Classes, instances and tracks",
    "evaluation": "Scoring files",
    "analysis": "Comparing and gating",
    "reports": "Pages",
    "tracking": "Contrast, filter and monitor",
    "errors": "Errors",
}
MODULES = {"plot": "Plots", "torch": "Training loops"}


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri != "api.md":
        return markdown
    sections: dict[str, list[str]] = {title: [] for title in (*TOPICS.values(), *MODULES.values())}
    for line in ast.parse(PUBLIC_NAMES.read_text("utf-8")).body:
        if isinstance(line, ast.ImportFrom) and line.module:
            title = TOPICS.get(line.module.partition(".")[0], "The core")
            sections.setdefault(title, []).append(f"{line.module}.{line.names[0].name}")
    for module, title in MODULES.items():
        sections[title].append(module)
    for title, paths in sections.items():
        markdown += f"\n\n## {title}" + "".join(f"\n\n::: maskgauge.{path}" for path in paths)
    return markdown
