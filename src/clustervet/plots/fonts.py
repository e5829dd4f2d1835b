"""Installed fonts for the letters that matplotlib's own lack, such as Chinese and Japanese."""

from contextlib import suppress
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def cover_letters(ax: Axes) -> None:
    """Give the texts whose font lacks some of their letters further fonts to fall back on."""
    lacking = {text: letters for text in ax.findobj(Text) if (letters := _lacking(text))}
    for text in lacking:
        text.set_fontfamily([*text.get_fontfamily(), *_families_with(frozenset().union(*lacking.values()))])


def _lacking(text: Text) -> set[int]:
    letters = {ord(letter) for letter in text.get_text() if not letter.isascii()}
    if not letters:  # finding the font is slow
        return letters
    font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    return {letter for letter in letters if not font.get_char_index(letter)}


@lru_cache(maxsize=32)
def _families_with(letters: frozenset[int]) -> list[str]:
    """As few as will do, so that a word is in one style. matplotlib's own list misses fonts installed since."""
    held = {path: _held(path, letters) for path in sorted(font_manager.findSystemFonts())}
    families = []
    while held and held[best := max(held, key=lambda path: len(held[path]))]:
        families.append(_family(best))
        held = {path: own - held[best] for path, own in held.items()}
    return families


def _held(path: str, letters: frozenset[int]) -> set[int]:
    with suppress(OSError, RuntimeError):  # a file that is no font after all
        font = FT2Font(path)
        # Bitmap fonts cannot be drawn, and macOS's last resort has a box for every letter.
        if font.scalable and "lastresort" not in font.family_name.replace(" ", "").lower():
            return {letter for letter in letters if font.get_char_index(letter)}
    return set()


@cache
def _family(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name
