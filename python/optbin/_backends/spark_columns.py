"""The types of a Spark DataFrame's columns, as the core knows them."""

from __future__ import annotations

from typing import Any

from pyspark.sql import DataFrame, types
from pyspark.sql.pandas.types import to_arrow_type

from optbin._input.columns import Buffers, Unusable
from optbin._input.frames import Frame
from optbin._notices import require

pa = require("pyarrow", "spark")

_BINNABLE = (
    types.NumericType,
    types.StringType,
    types.BooleanType,
    types.DatetimeType,
    types.DayTimeIntervalType,
    types.NullType,
)


class SparkColumns(Frame):
    """The columns of a Spark frame, with their types and no rows."""

    def __init__(self, table: DataFrame) -> None:
        self._types = {field.name: field.dataType for field in table.schema}
        empty = [pa.array([], _arrow_type(field.dataType)) for field in table.schema]
        super().__init__(pa.table(empty, names=table.columns))

    def buffers(self, name: str) -> Buffers:
        found, kind = super().buffers(name), self._types[name]
        return found if isinstance(kind, _BINNABLE) else Unusable(kind.typeName(), 0)


def _arrow_type(kind: types.DataType) -> Any:
    if isinstance(kind, types.TimestampType):
        return pa.timestamp("us", "UTC")
    return to_arrow_type(kind) if isinstance(kind, _BINNABLE) else pa.null()
