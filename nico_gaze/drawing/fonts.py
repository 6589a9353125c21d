"""Fonts for users' own words, in any script."""

from functools import cache

from matplotlib import font_manager

USUAL = "DejaVu Sans"


@cache
def _family_with(character: str) -> str | None:
    if font_manager.get_font(font_manager.findfont(USUAL)).get_char_index(ord(character)):
        return USUAL
    for path in sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, path)):
        try:
            font = font_manager.get_font(path)
            if font.get_char_index(ord(character)):
                font_manager.fontManager.addfont(path)  # matplotlib's own list may be older than the font
                return font.family_name
        except (RuntimeError, OSError):  # such as a font of colour bitmaps
            continue
    return None


def lettering(text: str) -> tuple[str, list[str]]:
    """The text and the font families that print it. A character that no font has is given by its number."""
    families = {character: _family_with(character) for character in text}
    printable = "".join(character if families[character] else f"[U+{ord(character):04X}]" for character in text)
    return printable, list(dict.fromkeys([USUAL, *filter(None, families.values())]))
