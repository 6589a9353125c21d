"""A recording through the pipeline, into the files that were asked for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from nico_gaze.analysis.looks import LookLog
from nico_gaze.cli.common.inputs import is_live, process_input
from nico_gaze.cli.common.options import Input
from nico_gaze.drawing.overlay import draw_overlay
from nico_gaze.errors import GazeError
from nico_gaze.media import results
from nico_gaze.media.overlays import overlay_writer
from nico_gaze.pipeline import GazePipeline


@contextmanager
def _record_writer(path: Path | None) -> Iterator[Callable[[results.Record], None]]:
    """An earlier output is replaced only at the end; after a failure the finished frames lie beside it."""
    if path is None:
        yield results.json_writer(sys.stdout)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_stem(f"{path.stem}.partial")
    try:
        with partial.open("w", newline="", encoding="utf-8") as file:
            yield results.RECORD_WRITERS[path.suffix.lower()](file)
    except (GazeError, OSError) as error:
        cause = f"{error.filename or path}: {error.strerror}" if isinstance(error, OSError) else error
        raise GazeError(f"{cause} (the frames before it are in {partial})") from error
    except KeyboardInterrupt:
        print(f"nico-gaze: stopped; the finished frames are in {partial}", file=sys.stderr)
        raise
    partial.replace(path)


def process_recording(
    given: Input, pipeline: GazePipeline, stills: bool, output: Path | None, overlay: Path | None, log: LookLog | None
) -> None:
    table = pipeline.workspace.table if pipeline.workspace else None
    records = results.Records(repeat_objects=stills)
    with ExitStack() as outputs:
        write_overlay = outputs.enter_context(overlay_writer(overlay)) if overlay else None
        moments = process_input(given, pipeline, stills)
        opening = next(moments, None)
        if opening is None:
            raise GazeError(f"{given.input}: holds no frames")
        write_record = outputs.enter_context(_record_writer(output))
        progress = tqdm(chain([opening], moments), unit=" frames", disable=None if output else True)
        ctrl_c_ends_it = suppress(KeyboardInterrupt) if is_live(given.input) else nullcontext()
        with ctrl_c_ends_it:
            for source, capture, result in progress:
                write_record(records.next(source, result))
                if log:
                    log.add(result)
                if write_overlay:
                    write_overlay(draw_overlay(capture.shots[0], result, table), capture.stamp)
    if log:
        log.finish(pipeline.finish())
