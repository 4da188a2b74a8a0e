import re, unicodedata
from dataclasses import dataclass
@dataclass(frozen=True)
class Fixed:
    surface: str
    kana: str
    accent: int | None = None
Piece = str | Fixed
def read(text):
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("。、「」:", ".,'',"))
    return [re.sub("[^ぁ-ゖァ-ヺー々一-鿿0-9A-Za-z%!?,.'-]", "", text)]
