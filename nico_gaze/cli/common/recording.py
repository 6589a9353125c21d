"""A recording through the pipeline, into the files that were asked for."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nico_gaze.analysis.looks import LookLog
from nico_gaze.analysis.second_pass import second_pass
from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture
from nico_gaze.cli.common.inputs import is_live, open_input, process_input
from nico_gaze.cli.common.options import Input
from nico_gaze.drawing.overlay import draw_overlay
from nico_gaze.errors import GazeError
from nico_gaze.media import results
from nico_gaze.media.overlays import overlay_writer
from nico_gaze.pipeline import GazePipeline
from nico_gaze.recording.playback import play_back
from nico_gaze.recording.sitting import is_sitting, read_sitting
from nico_gaze.scene.rig import Rig

PAINTING_AHEAD = 4  # frames whose overlay may still be drawn and encoded on the other thread

Moment = tuple[str, Capture | None, Result]  # with the name of its source


@contextmanager
def record_writer(path: Path | None) -> Iterator[Callable[[results.Record], None]]:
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


def moments_of(given: Input, pipeline: GazePipeline, stills: bool, with_images: bool, **more: Any) -> Iterator[Moment]:
    moments: Iterator[Moment] = process_input(given, pipeline, stills, **more)
    if pipeline.settings.second_pass:
        again = second_pass(((source, result) for source, _, result in moments), pipeline)
        captures = _captures(given, pipeline) if with_images else repeat(None)
        moments = ((source, capture, result) for (source, result), capture in zip(again, captures, strict=False))
    return with_ends(moments, pipeline, is_live(given.input))


def with_ends(moments: Iterator[Moment], pipeline: GazePipeline, is_live: bool) -> Iterator[Moment]:
    """The last result also has the ends of all that was still going on."""
    held = None
    try:
        for moment in moments:
            if held:
                yield held
            held = moment
    except (GazeError, KeyboardInterrupt) as error:
        if held:
            yield _last(held, pipeline)
        if isinstance(error, GazeError) or not (is_live and held):  # live, Ctrl-C is how a recording ends
            raise
    else:
        if held:
            yield _last(held, pipeline)


def _last(moment: Moment, pipeline: GazePipeline) -> Moment:
    source, capture, result = moment
    return source, capture, replace(result, events=[*result.events, *pipeline.finish()])


def _captures(given: Input, pipeline: GazePipeline) -> Iterator[Capture]:
    rig = Rig(pipeline.rig.lenses, pipeline.workspace, pipeline.settings)  # whose clock starts again
    if is_sitting(Path(given.input)):
        yield from (rig.capture_at(one.tick, one.frames, False) for one in play_back(read_sitting(given.input)))
    else:
        yield from filter(None, map(rig.capture, open_input(given, rig)))


def process_recording(
    given: Input,
    pipeline: GazePipeline,
    moments: Iterator[Moment],
    records: results.Records,
    output: Path | None,
    overlay: Path | None,
    log: LookLog | None,
    prints: bool,
) -> None:
    """With `prints`, records that have no `output` go to the terminal."""
    table = pipeline.workspace.table if pipeline.workspace else None
    with ExitStack() as outputs:
        write_overlay = outputs.enter_context(overlay_writer(overlay)) if overlay else None
        painter, painting = outputs.enter_context(ThreadPoolExecutor(1)), deque[Future[None]]()

        def paint(capture: Capture, result: Result) -> None:
            if write_overlay:
                write_overlay(draw_overlay(capture.shots[0], result, table), capture.tick.time)

        opening = next(moments, None)
        if opening is None:
            raise GazeError(f"{given.input}: holds no frames")
        write_record = outputs.enter_context(record_writer(output))
        progress = tqdm(chain([opening], moments), unit=" frames", disable=None if output else True)
        with suppress(KeyboardInterrupt) if is_live(given.input) else nullcontext():
            for source, capture, result in progress:
                if output or prints:
                    write_record(records.next(source, result))
                if log:
                    log.add(result)
                if overlay and capture:
                    painting.append(painter.submit(paint, capture, result))
                if len(painting) > PAINTING_AHEAD:
                    painting.popleft().result()
        for picture in painting:
            picture.result()
    if log:
        log.finish()
