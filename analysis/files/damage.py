"""What zipfile and NumPy raise on a file that is cut short, garbled, or something else."""

import zlib
from tokenize import TokenError
from zipfile import BadZipFile

DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, TokenError, SyntaxError),
    *(AttributeError, KeyError, MemoryError, OverflowError, TypeError, ValueError),
)
