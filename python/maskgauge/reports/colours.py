"""The colours of the page and the plots."""

# From the least weight to the most. Orange and blue stay apart for colour-blind eyes.
MISSED = ("#fdc980", "#c21a00")
ADDED = ("#9fd4ff", "#0a36b8")
FOUND, IGNORED, TRAJECTORY = "#b9d8c0", "#efe9d2", "#111111"
METHOD_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6a3d9a",
    "#666666",
)
COLOURS = {
    "missed": MISSED,
    "added": ADDED,
    "found": FOUND,
    "ignored": IGNORED,
    "confused": "#a02cb0",  # an object under another's label
    "edge": "#4f7d5c",
    "methods": METHOD_COLOURS,
}
