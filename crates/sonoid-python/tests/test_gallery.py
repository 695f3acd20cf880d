"""A gallery's answers, against the command's."""

# mypy: allow-untyped-decorators

import copy
import pickle
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import sonoid
from conftest import CONVERSATION, JOHN, LINDA, RATE, SAMPLES, STRANGER, command, decode, write_wav
from numpy.typing import NDArray
from sonoid import Gallery, Voiceprint

SILENCE = (np.zeros(RATE), RATE)


def same(ours: float | None, theirs: float) -> bool:
    return ours == float(np.float32(theirs))


@pytest.fixture(scope="module")
def file(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path: Path = tmp_path_factory.mktemp("command") / "team.sonoid"
    command("enroll", path, SAMPLES / "enroll")
    return path


def test_enrolment_gives_the_commands_file(gallery: Gallery, file: Path) -> None:
    assert gallery.to_bytes() == file.read_bytes()
    assert [(it.speaker, it.enough) for it in gallery.speakers] == [("john", True), ("linda", True)]


@pytest.mark.parametrize(("path", "name"), [(JOHN, "john"), (LINDA, "linda"), (STRANGER, None)])
def test_scores_are_the_commands(file: Path, path: Path, name: str | None) -> None:
    gallery = Gallery.load(file)
    result, [line] = gallery.identify(path), command("identify", file, path)
    assert (result.decision, result.speaker) == (line["decision"], name)
    for ours, theirs in zip(result.ranking, line["ranking"], strict=True):
        assert ours.speaker == theirs["speaker"] and same(ours.score, theirs["score"])

    claim = gallery.verify("john", path, false_accept=0.001)
    [line] = command("verify", file, "john", path, "--false-accept", "0.001")
    assert bool(claim) == line["accepted"] == (name == "john")
    assert same(claim.score, line["score"]) and same(claim.threshold, line["threshold"])

    other = SAMPLES / "enroll/linda/1.flac"
    pair, [line] = gallery.compare(path, other), command("compare", path, other)
    assert bool(pair) == line["accepted"] == (name == "linda") and same(pair.score, line["score"])

    [line] = command("embed", path)
    assert np.array_equal(gallery.embed(path), np.float32(line["embedding"]))
    assert gallery.fingerprint == line["model"]


def test_turns_are_the_commands(gallery: Gallery, file: Path, tmp_path: Path) -> None:
    def check(turns: Any, lines: list[dict[str, Any]]) -> None:
        assert {"john", "linda"} <= {turn.speaker for turn in turns}
        for turn, line in zip(map(asdict, turns), lines, strict=True):
            assert turn == pytest.approx({key: line[key] for key in turn}, abs=1e-3)

    check(gallery.timeline(CONVERSATION).turns, command("timeline", file, CONVERSATION))
    assert gallery.empty().timeline(CONVERSATION, voices=1).voices == 1

    samples, listener = decode(CONVERSATION), gallery.listen(RATE)
    write_wav(tmp_path / "talk.wav", samples)
    turns = [turn for buffer in np.array_split(samples, 999) for turn in listener.push(buffer)]
    check(turns + listener.end_turn(), command("listen", file, tmp_path / "talk.wav"))


def test_a_listener_takes_a_changed_gallery(gallery: Gallery, john: NDArray[np.int16]) -> None:
    listener = gallery.empty().listen(RATE)
    for buffer in np.split(np.c_[john, john], [0, 1, 100]):
        listener.push(buffer)
    assert listener.so_far().decision == "unknown"
    listener.set_gallery(gallery)
    assert listener.recent(3).speaker == listener.so_far().speaker == "john"


def test_a_papers_recipe_scores_as_in_the_command(tmp_path: Path) -> None:
    gallery = Gallery.from_recipe("clean-subband")
    gallery.enroll_all({it.name: sorted(it.iterdir()) for it in (SAMPLES / "enroll").iterdir()})
    command("enroll", tmp_path / "g", SAMPLES / "enroll", "--recipe", "clean-subband")
    result, [line] = gallery.identify(JOHN), command("identify", tmp_path / "g", JOHN)
    assert (result.decision, result.threshold, gallery.is_open_set) == ("closed-set", None, False)
    assert same(result.ranking[0].score, line["ranking"][0]["score"])
    assert Gallery.from_recipe(sonoid.recipes()["clean-subband"]).fingerprint == gallery.fingerprint
    with pytest.raises(sonoid.ClosedSetError):
        gallery.verify("john", JOHN)


def test_training_and_calibrating_make_an_open_set_gallery(john: NDArray[np.int16]) -> None:
    recipe = sonoid.recipes()["gmm-ubm"]
    recipe["gmm-ubm"]["training"]["components"] = 8
    gallery = Gallery.train(recipe, {it.name: it.read_bytes() for it in (JOHN, LINDA)})
    # A voice played at another rate is another voice.
    clips = [decode(it) for it in sorted((SAMPLES / "enroll/john").iterdir())]
    rates = range(11_000, 23_000, 1_000)
    gallery.enroll_all({str(rate): (clips[0], rate) for rate in rates})
    report = gallery.calibrate({str(r): [(it, r) for it in [*clips[1:], john]] for r in rates})
    assert report["speakers"] == 12 and gallery.is_open_set
    assert gallery.identify(JOHN).ranking[0].speaker == "16000"


def test_galleries_voiceprints_and_results_pickle(gallery: Gallery) -> None:
    result, voiceprint = gallery.identify(JOHN), gallery.voiceprint("john")
    values = [gallery, voiceprint, result, sonoid.MissingFileError("gone")]
    gallery2, voiceprint2, result2, error = pickle.loads(pickle.dumps(values))
    assert gallery2.identify(JOHN) == result2 == result
    assert voiceprint2 == voiceprint != gallery.voiceprint("linda") and str(error) == "gone"

    claim = gallery.empty()
    claim.insert("j", Voiceprint.from_bytes(memoryview(voiceprint.to_bytes())))
    assert claim.verify("j", JOHN) == gallery.verify("john", JOHN)
    with pytest.raises(sonoid.OtherModelError):
        Gallery.from_recipe("gmm").insert("john", voiceprint)


def test_saving_loses_nobody(gallery: Gallery, tmp_path: Path) -> None:
    changed = copy.copy(gallery)
    changed.rename("john", "jo")
    changed.remove("linda")
    assert "jo" in changed and "linda" not in changed and "linda" in gallery
    gallery.save(tmp_path / "g")
    with pytest.raises(sonoid.OverwriteError, match="who would be lost"):
        changed.save(tmp_path / "g")
    changed.save(tmp_path / "g", overwrite=True)
    assert Gallery.load(str(tmp_path / "g")).speakers == changed.speakers


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda g: g.identify("nowhere.wav"), sonoid.MissingFileError, "nowhere.wav"),
        (lambda g: g.enroll_all("nowhere"), FileNotFoundError, "nowhere"),
        (lambda g: g.load("nowhere"), FileNotFoundError, "nowhere"),
        (lambda g: g.load(SAMPLES), sonoid.FileError, "samples"),
        (lambda g: g.load(JOHN), sonoid.FormatError, "john.flac"),
        (lambda g: g.identify(b"some words"), sonoid.AudioError, "not audio"),
        (lambda g: g.embed(SILENCE), sonoid.NoSpeechError, "0.00 s of speech"),
        (lambda g: g.verify("ada", JOHN), sonoid.NotEnrolledError, "ada"),
        (lambda g: g.empty().identify(JOHN), sonoid.NotEnrolledError, "no speakers"),
        (lambda g: g.enroll(" ", JOHN), sonoid.InputError, "name"),
        (lambda g: g.enroll_all({"ada": []}), sonoid.InputError, "no recordings"),
        (lambda g: g.identify(JOHN, false_accept=5), sonoid.InputError, "is 5"),
        (lambda g: g.timeline(JOHN, voices=-1), sonoid.InputError, "is -1"),
        (lambda g: g.from_recipe("best"), sonoid.InputError, "multi-snr-subband"),
        (lambda g: g.from_recipe({"best": {}}), sonoid.InputError, "best"),
    ],
)
def test_errors_have_their_class_and_name_the_cause(
    gallery: Gallery, call: Callable[[Gallery], object], error: type[Exception], words: str
) -> None:
    with pytest.raises(error, match=words) as raised:
        call(gallery)
    assert isinstance(raised.value, sonoid.SonoidError)


def test_silence_is_an_answer(gallery: Gallery) -> None:
    result = gallery.identify(SILENCE)
    assert (result.decision, result.speaker, result.ranking) == ("no-speech", None, ())
    assert not gallery.verify("john", SILENCE)


def test_warnings_are_pythons_and_point_at_the_caller(gallery: Gallery) -> None:
    with pytest.warns(sonoid.SonoidWarning, match="ended early") as caught:
        result = gallery.identify(JOHN.read_bytes()[:-9000])
    assert [(it.filename, str(it.message)) for it in caught] == [(__file__, *result.warnings)]
