"""Communities have the same colours in every view, given out from the largest down."""

COLOURS = [
    *("#3b6fd4", "#e8833a", "#2a9d8f", "#d1495b", "#8a5fc7", "#d9a514"),
    *("#4aa8d8", "#d66fb0", "#6aa344", "#9c6644", "#34508c", "#8f8f2b"),
    *("#1f7a5c", "#b5541c", "#7b8cde", "#a23b72", "#45b8ac", "#e07a7a"),
    *("#5e4b9a", "#b08d57", "#2b7a9b", "#c28bd9", "#8fb83a", "#7a3e48"),
]
NEUTRAL = "#98a2b3"
