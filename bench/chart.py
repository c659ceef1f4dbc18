"""Each kernel's time relative to C, as an SVG: a bar for Lanewise and a dot for each peer."""

import math
from html import escape
from statistics import geometric_mean

from tables import AVX2, SETS, Figures, Kernels, contenders, ratios

PANEL, LABELS, VALUES, PLOT, ROW, TOP = 370, 108, 28, 222, 15, 84
LOWEST, HIGHEST = 1 / 32, 512
TICKS = (0.1, 1, 10, 100)
OWN_COLOUR, PEER_COLOURS = "#1667c5", ("#e07b1a", "#8c8c8c", "#2e9958", "#a34bb5", "#c63d3d")


def text(x: float, y: float, words: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' * bold
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{weight}>{escape(words)}</text>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="3.5" fill="{colour}"/>'


def bar(start: float, end: float, y: float) -> str:
    return f'<path d="M{start:.1f} {y:.0f}H{end:.1f}" stroke="{OWN_COLOUR}" stroke-width="9"/>'


def panel(left: int, title: str, kernels: Kernels, colours: dict[str, str]) -> list[str]:
    def x_of(ratio: float) -> float:
        share = math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST, HIGHEST / LOWEST)
        return left + LABELS + VALUES + PLOT * share

    mean = "geometric mean"
    columns = {runner: each for runner in colours if (each := ratios(kernels, runner))}
    names = [*sorted(kernels, key=lambda name: columns.get("Lanewise", {}).get(name, math.inf)), mean]
    bottom = TOP + ROW * len(names)
    shapes = [text(left + LABELS, TOP - 14, f"{title} kernels", bold=True)]
    for tick in TICKS:
        stroke = "#333" if tick == 1 else "#ddd"
        shapes.append(f'<path d="M{x_of(tick):.1f} {TOP - 8}V{bottom - 4}" stroke="{stroke}"/>')
        shapes.append(text(x_of(tick), bottom + 9, "C" if tick == 1 else f"{tick:g}×", "middle"))
    for line, name in enumerate(names):
        y = TOP + ROW * line
        shapes.append(text(left + LABELS - 6, y + 4, name, "end", bold=name == mean))
        for runner, each in columns.items():
            ratio = geometric_mean(each.values()) if name == mean else each.get(name)
            if ratio and runner != "Lanewise":
                shapes.append(dot(x_of(ratio), y, colours[runner]))
            elif ratio:
                shapes.append(bar(x_of(1), x_of(ratio), y))
                shapes.append(text(x_of(min(ratio, 1)) - 4, y + 4, f"{ratio:.2f}", "end", name == mean))
    return shapes


def chart(figures: Figures) -> str:
    sets = {title: figures[key] for key, title in SETS.items() if figures.get(key)}
    runners = dict.fromkeys(runner for kernels in sets.values() for runner in contenders(kernels))
    peers = [runner for runner in runners if runner != "Lanewise" and not runner.endswith(AVX2)]
    colours = {"Lanewise": OWN_COLOUR} | dict(zip(peers, PEER_COLOURS, strict=False))
    width, height = PANEL * len(SETS), TOP + ROW * (max(map(len, sets.values())) + 2) + 6
    shapes = [f'<rect width="{width}" height="{height}" fill="#fff"/>']
    shapes.append(text(16, 22, "Time relative to plain C with OpenMP. Further left is faster.", bold=True))
    for index, (runner, colour) in enumerate(colours.items()):
        shapes += [dot(20 + 120 * index, 40, colour), text(28 + 120 * index, 44, runner)]
    for index, (title, kernels) in enumerate(sets.items()):
        shapes += panel(PANEL * index, title, kernels, colours)
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="11" fill="#222">', *shapes, "</svg>\n"])
