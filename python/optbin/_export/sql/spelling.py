"""Names, text and floats, spelt so that a database reads back exactly what was meant."""

from __future__ import annotations

import math
import re
from decimal import Decimal


def _doubled(text: str, opening: str, closing: str) -> str:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character, which SQL can't; clean it and fit again")
    return opening + text.replace(closing, closing * 2) + closing


def _escaped(text: str, quote: str) -> str:
    """`${` is escaped too, since Spark and Hive expand variables even inside quotes."""
    text = text.replace("\\", "\\\\").replace(quote, f"\\{quote}")
    return quote + re.sub(r"[\0-\x1f]|\$(?=\{)", lambda m: f"\\u{ord(m[0]):04x}", text) + quote


def double_quoted(name: str) -> str:
    return _doubled(name, '"', '"')


def backquoted(name: str) -> str:
    return _doubled(name, "`", "`")


def bracketed(name: str) -> str:
    return _doubled(name, "[", "]")


def bigquery_identifier(name: str) -> str:
    return _escaped(name, "`")


def spark_identifier(name: str) -> str:
    if "${" in name:
        raise ValueError(f"Spark and Hive would expand the `${{` in the name `{name}`; rename it")
    return backquoted(name)


def standard_text(text: str) -> str:
    return _doubled(text, "'", "'")


def escaped_text(text: str) -> str:
    return _escaped(text, "'")


def redshift_text(text: str) -> str:
    return standard_text(text).replace("\\", "\\\\")


def postgres_text(text: str) -> str:
    """An E string means the same under either `standard_conforming_strings`."""
    return f"E{redshift_text(text)}" if "\\" in text else standard_text(text)


def sqlserver_text(text: str) -> str:
    """A backslash before a line break would be read as a continued line."""
    return "N" + re.sub(r"\\(?=[\r\n])", r"\\' + N'", standard_text(text))


def mysql_text(text: str) -> str:
    """Hexadecimal depends on neither the connection's character set nor `sql_mode`."""
    plain = text.isascii() and text.isprintable() and "\\" not in text
    return f"_utf8mb4 {standard_text(text)}" if plain else f"_utf8mb4 X'{text.encode().hex()}'"


def with_exponent(number: float) -> str:
    """Without an exponent, several engines read a DECIMAL."""
    text = repr(number).removesuffix(".0").replace("e+", "e")
    return text if "e" in text else f"{text}e0"


def cast_double(number: float) -> str:
    return f"CAST('{number!r}' AS DOUBLE PRECISION)"


def oracle_double(number: float) -> str:
    """Digits and an exponent, since the decimal mark of the text follows the session's locale."""
    digits, exponent = _decimal(number)
    return f"TO_BINARY_DOUBLE('{digits}e{exponent}')"


def sqlite_double(number: float) -> str:
    """SQLite can misread a decimal by a bit, so this is arithmetic that is rounded at most once."""
    if number.is_integer() and abs(number) < 2**53:
        return str(int(number))
    digits, exponent = _decimal(number)
    if abs(digits) < 2**53 and -15 <= exponent < 0:
        return f"({digits} / 1e{-exponent})"
    fraction, exponent = math.frexp(number)
    whole, rest = divmod(abs(exponent - 53), 62)
    factors = [f"CAST({int(fraction * 2**53)} AS REAL)", str(2**rest), *[str(2**62)] * whole]
    return f"({(' * ' if exponent > 53 else ' / ').join(factors)})"


def _decimal(number: float) -> tuple[int, int]:
    """The shortest digits and power of ten that give the float."""
    sign, digits, exponent = Decimal(repr(number)).as_tuple()
    return (-1) ** sign * int("".join(map(str, digits))), int(exponent)
