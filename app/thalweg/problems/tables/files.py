"""From a dropped file to the text that a scene stores."""

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.sizes import FIELD, check_length
from thalweg.problems.tables.workbook import workbook_text

# Those in which Excel saves text. With no such list, a short Chinese table is taken for Korean.
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def table_text(file: bytes, name: str) -> str:
    """A text file's contents, or a workbook's sheet as CSV. Raises `InputError`."""
    from charset_normalizer import from_bytes

    check_length(len(file))
    if name.lower().endswith((".xlsx", ".xlsm")):
        return workbook_text(file, name)
    if (text := from_bytes(file, cp_isolation=ENCODINGS).best()) is None:
        message = Text(
            "“{name}” cannot be read as text. Save it as “CSV UTF-8” or .xlsx, or paste its cells.", name=name
        )
        raise InputError(message, FIELD)
    return str(text)
