"""ELAN's annotation files (EAF)."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, parse

import numpy as np
from pympi import Eaf

from nico_gaze.analysis.label import Label
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing

LOOKS_TIER = "looks"
MILLISECONDS = {"milliseconds": 1, "PAL-frames": 40, "NTSC-frames": 1001 / 30}  # in each of the schema's TIME_UNITS
MIME_TYPES = {".mp4": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg"}

WRITTEN_FROM = "nico_gaze_tiers"  # a property, which ELAN keeps when a coder saves the file

Span = tuple[float, float]
Tiers = Mapping[str, Sequence[Label]]


def _fingerprint(tiers: Tiers) -> str:
    """Of JSON, because the `repr` of a number differs between NumPy's versions."""
    return hashlib.sha256(json.dumps(tiers, default=vars).encode()).hexdigest()[:16]


def was_written_from(path: Path, tiers: Tiers) -> bool:
    """Whatever a coder has changed in it since."""
    return _fingerprint(tiers).encode() in path.read_bytes()


def write_tiers(path: Path, tiers: Tiers, video: Path | None) -> None:
    document = Eaf(author="nico_gaze")
    document.add_property(WRITTEN_FROM, _fingerprint(tiers))
    document.remove_tier("default")
    if video:
        # ELAN does not decode %20 in a link. After a move it follows the relative one, if that begins with ./ or ../
        relative = os.path.relpath(video.resolve(), path.resolve().parent)
        relative = relative if relative.startswith("../") else f"./{relative}"
        document.add_linked_file(f"file://{video.resolve()}", relative, MIME_TYPES.get(video.suffix.lower(), "video/*"))
    for tier, labels in tiers.items():
        document.add_tier(tier)
        earliest = 0
        for label in labels:
            start, end = max(round(1000 * label.start), earliest), round(1000 * label.end)
            if end > start:
                document.add_annotation(tier, start, end, label.target)
                earliest = end
    with replacing(path) as scratch:
        document.to_file(str(scratch))


def read_tier(path: Path, name: str, recording: Path | None) -> list[Label]:
    """With no `name`, the tier is `looks` or the only one. Times are those of `recording`."""
    try:
        document = parse(path).getroot()
    except (ParseError, LookupError, ValueError) as error:
        raise GazeError(f"{path}: not an ELAN file: {error}") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise GazeError(f"{path}: not an ELAN file")
    try:
        return _labels(document, _chosen_tier(document, name), _time_origin(document, recording))
    except GazeError as error:
        raise GazeError(f"{path}: {error}") from error
    except (KeyError, ValueError, OverflowError, RecursionError) as error:
        raise GazeError(f"{path}: a damaged ELAN file, at {error}") from error


def _chosen_tier(document: Element, name: str) -> Element:
    filled = {as_name(tier.attrib["TIER_ID"]): tier for tier in document.findall("TIER[ANNOTATION]")}
    wanted = as_name(name) or LOOKS_TIER
    chosen = [wanted] if wanted in filled else [one for one in filled if one.casefold() == wanted.casefold()]
    if not chosen and not name:
        chosen = list(filled)
    if len(chosen) != 1:
        raise GazeError(f"choose the tier of looks with --tier from: {', '.join(filled) or 'none'}")
    return filled[chosen[0]]


def _time_origin(document: Element, recording: Path | None) -> int:
    """The milliseconds into the video at which ELAN's timeline begins. Each linked file has its own."""
    links = document.findall("HEADER/MEDIA_DESCRIPTOR")
    videos = [link for link in links if not link.get("MIME_TYPE", "").startswith("audio")] or links
    ours = [link for link in videos if recording and _is_link_to(link, recording)]
    origins = {int(link.get("TIME_ORIGIN") or 0) for link in ours or videos}
    if len(origins) > 1:
        raise GazeError("its videos have different offsets, and not just one of them has the recording's name")
    return origins.pop() if origins else 0


def _is_link_to(link: Element, recording: Path) -> bool:
    stem = PureWindowsPath(link.get("MEDIA_URL", "")).stem
    return as_name(recording.stem) in (as_name(stem), as_name(unquote(stem)))


def _labels(document: Element, tier: Element, origin: int) -> list[Label]:
    header = document.find("HEADER")
    unit = MILLISECONDS["milliseconds" if header is None else header.get("TIME_UNITS", "milliseconds")]
    slots = {
        slot.attrib["TIME_SLOT_ID"]: float(slot.attrib["TIME_VALUE"])
        for slot in document.findall("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    }
    spans, vocabulary = _spans(document, tier, slots), _vocabulary(document, tier)
    labels = []
    for annotation in tier.findall("ANNOTATION/*"):
        texts = [annotation.findtext("ANNOTATION_VALUE", ""), *vocabulary.get(annotation.get("CVE_REF", ""), ())]
        words = list(dict.fromkeys(filter(None, map(as_name, texts))))
        if not words:
            continue
        span = spans.get(annotation.attrib["ANNOTATION_ID"])
        if span is None:
            raise GazeError(f"the label `{words[0]}` ({annotation.get('ANNOTATION_ID')}) has no time; align it in ELAN")
        start, end = ((time * unit + origin) / 1000 for time in span)
        labels.append(Label(words[0], start, end, tuple(words[1:])))
    return labels


def _vocabulary(document: Element, tier: Element) -> dict[str, list[str]]:
    """The entries of the tier's controlled vocabulary by id, each in all its languages."""
    names = {
        kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONTROLLED_VOCABULARY_REF")
        for kind in document.findall("LINGUISTIC_TYPE")
    }
    return {
        entry.attrib["CVE_ID"]: [value.text or "" for value in entry.findall("CVE_VALUE")]
        for vocabulary in document.findall("CONTROLLED_VOCABULARY")
        if vocabulary.get("CV_ID") == names.get(tier.get("LINGUISTIC_TYPE_REF"))
        for entry in vocabulary.findall("CV_ENTRY_ML")
    }


def _spans(document: Element, tier: Element, slots: dict[str, float]) -> dict[str, Span]:
    """By annotation id. A tier's times may rest on those of its parent, so that is read first."""
    tiers = {one.get("TIER_ID"): one for one in document.findall("TIER")}
    parent = tier.get("PARENT_REF")
    parents = _spans(document, tiers[parent], slots) if parent else {}
    return _aligned_spans(tier, slots) | _referring_spans(tier, parents)


def _aligned_spans(tier: Element, slots: dict[str, float]) -> dict[str, Span]:
    """Adds the tier's unaligned slots to `slots`. As in ELAN, they divide the time between two aligned ones evenly."""
    ends = {
        annotation.attrib["ANNOTATION_ID"]: (annotation.attrib["TIME_SLOT_REF1"], annotation.attrib["TIME_SLOT_REF2"])
        for annotation in tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
    }
    following = dict(ends.values())
    for first in [slot for slot in following if slot in slots]:
        chain = [first, following.pop(first)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in slots:
            slots.update(zip(chain, np.linspace(slots[first], slots[chain[-1]], len(chain)).tolist(), strict=True))
    return {id: (slots[start], slots[end]) for id, (start, end) in ends.items() if start in slots and end in slots}


def _referring_spans(tier: Element, parents: Mapping[str, Span]) -> dict[str, Span]:
    """Annotations that refer to one parent share its time evenly. Each names the one before it."""
    families = defaultdict(list)
    for annotation in tier.findall("ANNOTATION/REF_ANNOTATION"):
        families[annotation.attrib["ANNOTATION_REF"]].append(annotation)
    spans = {}
    for parent in families.keys() & parents.keys():
        following = {one.get("PREVIOUS_ANNOTATION", ""): one.attrib["ANNOTATION_ID"] for one in families[parent]}
        edges = np.linspace(*parents[parent], len(families[parent]) + 1).tolist()
        id = ""
        for start, end in pairwise(edges):
            id = following[id]
            spans[id] = start, end
    return spans
