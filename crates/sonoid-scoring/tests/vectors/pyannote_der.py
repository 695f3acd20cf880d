"""Writes pyannote_der.json: random turns, and their errors by pyannote.metrics 4.3."""

import json
import random
from pathlib import Path

from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

Turns = list[tuple[float, float, int]]
rng = random.Random(0)


def draw(speakers: int) -> Turns:
    """Each speaker's turns are apart, but different speakers' overlap."""
    turns = []
    for speaker in range(speakers):
        times = sorted(time / 100 for time in rng.sample(range(3000), 2 * rng.randint(1, 4)))
        turns += [(start, end, speaker) for start, end in zip(times[::2], times[1::2], strict=True)]
    return turns


def annotation(turns: Turns) -> Annotation:
    result = Annotation()
    for track, (start, end, speaker) in enumerate(turns):
        result[Segment(start, end), track] = str(speaker)
    return result


lines = []
for speakers, labels in ((1, 1), (2, 2), (2, 4), (4, 2), (5, 5), (3, 0), (0, 2)):
    reference, found = draw(speakers), draw(labels)
    for collar, skips_overlap in ((0.0, False), (0.25, False), (0.0, True), (0.25, True)):
        metric = DiarizationErrorRate(collar=2 * collar, skip_overlap=skips_overlap)
        everything = Timeline([Segment(0, 30)])
        parts = metric(annotation(reference), annotation(found), uem=everything, detailed=True)
        keys = "total", "missed detection", "false alarm", "confusion", "diarization error rate"
        expected = [round(parts[key], 9) for key in keys]
        lines.append(json.dumps([reference, found, collar, skips_overlap, expected]))
Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
