"""Read a Parquet file, or a folder of its parts."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from fairautoml.base import limits
from fairautoml.base.errors import FairAutoMLError
from fairautoml.data.table import Notation, Table, column_names

_CHUNK_CELLS = 1 << 21
_CHUNK_BYTES = 1 << 27
_PROBE_ROWS = 1 << 13


def read_parquet(path: Path, whole: bool) -> Iterator[Table]:
    dataset = ds.dataset(path, format="parquet", partitioning="hive")
    if not dataset.files:
        raise FairAutoMLError(f"{path} is a folder with no Parquet files. Name a table.")
    rows, schema = dataset.count_rows(), dataset.schema
    limits.check_shape(str(path), rows if whole else 0, len(schema))
    size = 1
    for each in (size for file in dataset.files for size in _unpacked_sizes(file)):
        size += each
        limits.check_limit(
            str(path), size if whole else 0, limits.MAX_UNPACKED_BYTES, "unpacked bytes"
        )
    chunk_rows = max(1, min(_CHUNK_CELLS // len(schema), _CHUNK_BYTES * rows // size))
    plain = pa.schema([(each.name, _plain(each.type)) for each in schema])
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    # pandas stores an index last, where it would pass for the target, or as a mere range.
    ranges = {
        each["name"]: each
        for each in indexes
        if isinstance(each, dict) and each["name"] and path.is_file()
    }
    stored = [each for each in indexes if isinstance(each, str)]
    ids = [*ranges, *(name for name in stored if not name.startswith("__index_level_"))]
    notation, done = Notation(ids=column_names(ids), row_word="data row"), 0
    for batch in dataset.to_batches(batch_size=chunk_rows, batch_readahead=0, fragment_readahead=1):
        # Arrow types keep whole numbers whole beside blanks, and alike in every chunk.
        frame = batch.cast(plain).to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        frame.index += done + 1
        for name, span in ranges.items():
            frame[name] = span["start"] + span["step"] * (frame.index - 1)
        frame = frame[[*ids, *(name for name in schema.names if name not in stored + ids)]]
        done += len(frame)
        yield Table(frame.set_axis(column_names(frame.columns), axis=1), str(path), notation)


def _plain(kind: pa.DataType) -> pa.DataType:
    """A type for the same values that pandas can work on."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    return {pa.string_view(): pa.large_string(), pa.float16(): pa.float32()}.get(kind, kind)


def _unpacked_sizes(path: str) -> Iterator[int]:
    """A file's own figure counts a repeated text once, so texts are measured part by part."""
    stored = pq.read_metadata(path)
    groups = [stored.row_group(number) for number in range(stored.num_row_groups)]
    yield sum(group.total_byte_size for group in groups)
    columns = [group.column(n) for group in groups for n in range(stored.num_columns)]
    texts = {each.path_in_schema for each in columns if each.physical_type == "BYTE_ARRAY"}
    whole = {each.path_in_schema for each in columns if not each.has_dictionary_page}
    with pq.ParquetFile(path, read_dictionary=list(texts - whole)) as file:
        for batch in file.iter_batches(_PROBE_ROWS, columns=list(texts)) if texts else ():
            yield sum(map(_size, batch.columns))


def _size(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    return _size(cells.flatten()) if pa.types.is_list(cells.type) else cells.nbytes
