"""Picking the columns of another library's frame, and naming them by their roles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
from narwhals.dtypes import DType

from confusion._base.errors import InputError, UsageError
from confusion._base.floats import widened
from confusion._base.text import quoted
from confusion.frames._grouping.engine_frames import EngineFrame
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.roles import Role
from confusion.frames._steps.days import zone_note


def select(native: Any, picker: Picker) -> EngineFrame:
    """The columns that the options name, with their types checked and their numbers as floats."""
    if nw.dependencies.is_pandas_like_dataframe(native):
        native = _with_items(native, picker)
    names, whole = _with_safe_names(native)
    nested = _nested_columns(names, whole, picker)
    picked = replace(picker.pick([*names, *nested]), columns=names)
    columns = [*map(nw.col, _safe_names(names)), *nested.values()]
    frame = whole.select(columns[i].alias(role) for role, i in picked.positions.items())
    if frame.implementation.is_pyarrow():  # which cannot group chunks whose categories differ
        frame = nw.from_native(frame.to_native().unify_dictionaries())
    time_type = frame.collect_schema().get("time")
    if isinstance(time_type, nw.Datetime) and time_type.time_zone:
        zone = time_type.time_zone
        if frame.implementation.is_spark_like():  # Narwhals remembers the first zone that it saw
            zone = frame.to_native().sparkSession.conf.get("spark.sql.session.timeZone")
        picked = replace(picked, notes=[*picked.notes, zone_note(zone)])
    if frame.implementation.is_spark_like():
        frame = _times_as_text(frame)
    types = _grouped_types(frame, picked)
    orders = _orders(frame, types)
    return EngineFrame(_with_float64(frame, types).lazy(), whole.lazy(), picked, orders)


def _nested_columns(names: Sequence[str], whole: Any, picker: Picker) -> dict[str, nw.Expr]:
    """The fields of structs and the items of lists, by names such as "answer.label"."""
    nested = {}
    for outer, safe in zip(names, _safe_names(names), strict=True):
        if not picker.reaches_into(outer):  # Narwhals fails to name some types nobody asked for
            continue
        dtype = whole.select(safe).collect_schema()[safe]
        for name, values in _fields(outer, nw.col(safe), dtype, picker):
            if name not in names:
                nested[name] = values
    return nested


def _grouped_types(frame: Any, picked: Picked) -> dict[Role, DType]:
    """The type of each column that is grouped by or summed. It refuses one that cannot be."""
    schema = frame.collect_schema()
    types = {}
    for role, name in picked.names.items():
        dtype = schema[role]
        if role.is_read_by_row or (role.may_hold_lists and dtype in (nw.List, nw.Array)):
            continue
        holds_numbers = dtype.is_numeric() or dtype.is_boolean()
        if dtype.is_nested() or (role.is_number and not holds_numbers):
            raise InputError(
                f"The column {quoted(name)} holds {dtype} values. Each row needs one "
                f"{'number' if role.is_number else 'plain value'} there."
            )
        types[role] = dtype
    return types


def _orders(frame: Any, types: Mapping[Role, DType]) -> dict[Role, Sequence[Any]]:
    """The values of each column whose type orders them."""
    orders: dict[Role, Sequence[Any]] = {}
    for role, dtype in types.items():
        if isinstance(dtype, nw.Enum):
            orders[role] = list(dtype.categories)
        elif dtype == nw.Categorical and isinstance(frame, nw.DataFrame):
            orders[role] = _dictionary_order(frame[role])
    return orders


def _with_float64(frame: Any, types: Mapping[Role, DType]) -> Any:
    """With narrow floats, and all weights, counts and scores, as 64-bit floats."""
    for role, dtype in types.items():
        if dtype in (nw.Float16, nw.Float32):
            frame = _with_widened(frame, role)
        elif role.is_number:
            frame = frame.with_columns(nw.col(role).cast(nw.Float64))
    return frame


def _times_as_text(frame: Any) -> Any:
    """Spark's times as its session's zone shows them. Python would show them in the machine's."""
    types = frame.collect_schema().items()
    times = [role for role, dtype in types if dtype == nw.Datetime and dtype.time_zone]
    if not times:
        return frame
    native = frame.to_native()
    texts = nw.from_native(
        native.withColumns({role: native[role].cast("string") for role in times})
    )
    return texts.with_columns(nw.col(role).str.replace_all(" 00:00:00$", "") for role in times)


def _with_items(frame: Any, picker: Picker) -> Any:
    """A pandas frame with a column such as "answers.0" for each list item that is asked for.

    pandas has no type for Python lists, so Narwhals cannot reach into them.
    """
    items = {
        f"{name}.{place}": column.str.get(place)
        for name, column in frame.items()
        if isinstance(name, str) and column.dtype == object
        for place in picker.places_asked(name)
        if f"{name}.{place}" not in frame.columns
    }
    return frame.assign(**items) if items else frame


def _safe_names(names: Sequence[object]) -> list[str]:
    return [f"column{i}" for i in range(len(names))]


def _with_safe_names(native: Any) -> tuple[list[str], Any]:
    """The columns' names, and the frame with its columns renamed by their positions.

    Narwhals refuses a name that is there twice, as after a join, and Spark takes a dot in a name
    for a field of a struct. So each library renames its own columns.
    """
    is_a = nw.dependencies
    if is_a.is_pandas_like_dataframe(native):
        names = list(native.columns)
        native = native.set_axis(_safe_names(names), axis=1)
    elif is_a.is_pyarrow_table(native):
        names = native.column_names
        native = native.rename_columns(_safe_names(names))
    elif is_a.is_duckdb_relation(native):
        names = native.columns
        renamed = (f"#{i} AS {name}" for i, name in enumerate(_safe_names(names), 1))
        native = native.project(", ".join(renamed))
    elif hasattr(native, "toDF"):
        names = native.columns
        native = _with_plain_types(native.toDF(*_safe_names(names)))
    else:
        frame = _wrapped(native)
        names = frame.columns
        native = frame.rename(dict(zip(names, _safe_names(names), strict=True)))
    return list(map(_flat_name, names)), _wrapped(native)


def _with_plain_types(frame: Any) -> Any:
    """Spark ML's vectors as arrays, and text without a collation that would merge Cat and cat."""
    plain = {}
    for column in frame.schema:
        if type(column.dataType).__name__ == "VectorUDT":
            from pyspark.ml.functions import vector_to_array

            plain[column.name] = vector_to_array(frame[column.name])
        elif getattr(column.dataType, "collation", "UTF8_BINARY") != "UTF8_BINARY":
            plain[column.name] = frame[column.name].cast("string collate UTF8_BINARY")
    return frame.withColumns(plain) if plain else frame


def _wrapped(native: Any) -> Any:
    try:
        return nw.from_native(native)
    except TypeError:
        raise UsageError(
            f"Cannot count a {type(native).__name__}. Pass a path, or a Polars, pandas, PyArrow, "
            "DuckDB, Ibis or PySpark frame; for sequences, use confusion.count."
        ) from None


def _flat_name(column: object) -> str:
    """The levels of a MultiIndex are joined as the fields of a struct are."""
    levels = column if isinstance(column, tuple) else (column,)
    return ".".join(str(level) for level in levels if level != "")


def _fields(
    name: str, column: nw.Expr, dtype: object, picker: Picker
) -> Iterator[tuple[str, nw.Expr]]:
    """What a struct holds at any depth, and the items of a list that are asked for."""
    inner: list[tuple[object, nw.Expr, object]] = []
    if isinstance(dtype, nw.Struct):
        inner = [
            (field.name, column.struct.field(field.name), field.dtype) for field in dtype.fields
        ]
    elif isinstance(dtype, nw.List):
        inner = [(i, column.list.get(i), dtype.inner) for i in picker.places_asked(name)]
    for step, values, inner_type in inner:
        yield f"{name}.{step}", values
        yield from _fields(f"{name}.{step}", values, inner_type, picker)


def _dictionary_order(column: nw.Series[Any]) -> Sequence[Any]:
    """The values of an ordered Arrow dictionary, whether PyArrow or pandas holds it."""
    native = column.to_native()
    if not column.implementation.is_pyarrow():
        if not hasattr(native.dtype, "pyarrow_dtype"):
            return ()
        native = native.array.__arrow_array__()
    return list(native.combine_chunks().dictionary.to_pylist()) if native.type.ordered else ()


def _with_widened(frame: Any, role: str) -> Any:
    """Narrow floats as the numbers that they were written as, which is how engines print them."""
    column = nw.col(role)
    if not isinstance(frame, nw.DataFrame):
        return frame.with_columns(column.cast(nw.String).cast(nw.Float64))
    narrow = "float16" if frame.schema[role] == nw.Float16 else "float32"
    values = widened(frame[role].cast(nw.Float64).to_numpy().astype(narrow))
    wide = nw.new_series("wide", values, backend=frame.implementation)
    known = nw.when(~column.is_null()).then(nw.col("wide"))
    return frame.with_columns(wide).with_columns(known.alias(role)).drop("wide")
