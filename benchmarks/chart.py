"""Draws the comparison as an SVG file."""

import math
from pathlib import Path

SIDES = (("hayakoe-wyoming", "#0b7285"), ("hayakoe 1.3.1", "#d9480f"))
WIDTH, HEIGHT, MOST_CHARACTERS = 300, 180, 50


def write_chart(path: Path, lengths: list[int], first_sound: list, throughput: list) -> None:
    legend = "".join(
        f'<text x="{250 + 150 * n}" y="272" fill="{colour}">● {name}</text>'
        for n, (name, colour) in enumerate(SIDES)
    )
    path.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 285" font-family="sans-serif" '
        'font-size="13"><rect width="760" height="285" fill="white"/>\n'
        + _panel(55, "Seconds to first sound (lower is better)", lengths, first_sound)
        + _panel(435, "Times real time (higher is better)", lengths, throughput)
        + f"{legend}</svg>\n"
    )


def _panel(left: int, title: str, lengths: list[int], sides: list) -> str:
    highest = max(map(max, sides))
    step = next(s for s in (0.1, 0.25, 0.5, 1, 2, 5, 25, 100, 500) if highest / s <= 6)
    top = math.ceil(highest / step) * step
    parts = [f'<g transform="translate({left} 35)"><text y="-15" font-weight="bold">{title}</text>']
    for line in range(round(top / step) + 1):
        y = HEIGHT * (1 - line * step / top)
        parts.append(f'<path d="M0 {y:.0f}h{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-8" y="{y + 4:.0f}" text-anchor="end">{line * step:g}</text>')
    for length in range(0, MOST_CHARACTERS + 1, 10):
        x = WIDTH * length / MOST_CHARACTERS
        parts.append(f'<text x="{x:.0f}" y="{HEIGHT + 18}" text-anchor="middle">{length}</text>')
    parts.append(f'<text x="{WIDTH / 2}" y="{HEIGHT + 35}" text-anchor="middle">characters</text>')
    for (_, colour), values in zip(SIDES, sides, strict=True):
        for length, value in zip(lengths, values, strict=True):
            x, y = WIDTH * length / MOST_CHARACTERS, HEIGHT * (1 - value / top)
            parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="{colour}"/>')
    return "\n".join(parts) + "</g>\n"
