"""COCO's two files, of instances and of results, as one frame with a row for each image."""

import sys
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, TypeAlias

import msgspec
import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import np
from confusion._base.text import quoted
from confusion.frames._sources.paths import Input
from confusion.frames._sources.text import blocks

_Id: TypeAlias = int | str
COCO_BOX = pl.Struct(
    {
        "label": pl.String,
        "box": pl.Array(pl.Float64, 4),
        "score": pl.Float64,
        "area": pl.Float64,
        "iscrowd": pl.Boolean,
    }
)


class _Annotation(msgspec.Struct, gc=False):
    image_id: _Id
    category_id: _Id
    bbox: tuple[float, float, float, float]
    score: float | None = None
    area: float | None = None
    iscrowd: int | bool = 0


class _Category(msgspec.Struct):
    id: _Id
    name: str


class _Instances(msgspec.Struct):
    images: list[dict[str, Any]]
    categories: list[_Category]
    annotations: list[_Annotation]


class _Wrapped(msgspec.Struct):
    annotations: list[_Annotation]


def coco_frame(results: Sequence[Input], instances: Input, encoding: str) -> pl.DataFrame:
    """Each image's own fields, such as `id`, and its `actual` and `predicted` boxes."""
    truth: _Instances = _decoded(
        instances, _Instances, encoding, "instances, with images, categories and annotations"
    )
    try:
        place_of_image = {image["id"]: i for i, image in enumerate(truth.images)}
    except (KeyError, TypeError):
        raise InputError(f"{instances.name}: each image needs an id.") from None
    if len(place_of_image) < len(truth.images):
        raise InputError(f"{instances.name}: two images have the same id.")
    names = {category.id: category.name for category in truth.categories}

    def boxes(source: Input, annotations: Sequence[_Annotation]) -> pl.DataFrame:
        return _as_frame(annotations, place_of_image, names, source.name, instances.name)

    found = []
    for source in results:
        listed = _decoded(
            source,
            list[_Annotation] | _Wrapped,
            encoding,
            "results, a list of image_id, category_id, bbox and score",
        )
        found.append(boxes(source, listed if isinstance(listed, list) else listed.annotations))

    fields = dict.fromkeys(key for image in truth.images for key in image)
    images = pl.DataFrame(
        {key: [_as_text(image.get(key)) for image in truth.images] for key in fields},
        dict.fromkeys(fields, pl.String),
    )
    return images.with_columns(
        actual=_by_image(boxes(instances, truth.annotations), len(images)),
        predicted=_by_image(pl.concat(found), len(images)),
    )


def _decoded(source: Input, kind: Any, encoding: str, expected: str) -> Any:
    try:
        return msgspec.json.decode(
            b"".join(blocks(source, encoding, longest_line=sys.maxsize)), type=kind
        )
    except msgspec.DecodeError as error:
        raise InputError(
            f"{source.name} should be COCO's {expected}, all with finite numbers. {error}."
        ) from error


def _as_text(value: object) -> str | None:
    return None if value is None or isinstance(value, list | dict) else str(value)


def _as_frame(
    annotations: Sequence[_Annotation],
    place_of_image: Mapping[Any, int],
    names: Mapping[Any, str],
    where: str,
    truth_name: str,
) -> pl.DataFrame:
    columns = {}
    for column, field_name, known in (
        ("image", "image_id", place_of_image),
        ("label", "category_id", names),
    ):
        try:
            columns[column] = [known[value] for value in map(attrgetter(field_name), annotations)]
        except KeyError as error:
            raise InputError(
                f"{where}: the {field_name} {quoted(error.args[0])} is not in {truth_name}."
            ) from None
    numbers = np.fromiter(chain.from_iterable(box.bbox for box in annotations), float).reshape(
        -1, 4
    )
    return pl.DataFrame(
        {
            **columns,
            "box": numbers,
            "score": [box.score for box in annotations],
            "area": [box.area for box in annotations],
            "iscrowd": [bool(box.iscrowd) for box in annotations],
        },
        {"image": pl.Int64, **COCO_BOX.to_schema()},
    )


def _by_image(boxes: pl.DataFrame, images: int) -> pl.Series:
    lists = boxes.group_by("image").agg(boxes=pl.struct(pl.exclude("image")))
    every_image = pl.DataFrame({"image": np.arange(images)})
    return every_image.join(lists, "image", "left", maintain_order="left")["boxes"].fill_null([])
