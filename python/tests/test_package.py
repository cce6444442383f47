"""The Python API."""

import _thread
import doctest
import json
import pickle
import signal
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import DOG, ROOT, TRANSLATION, TREE, named, run, with_adjectives
from delphin import dmrs
from delphin.codecs import simplemrs

import locute


@pytest.fixture(scope="module")
def english() -> locute.Locute:
    return locute.Locute()


def test_the_examples_in_the_docstring_and_the_manual() -> None:
    assert doctest.testmod(locute) == (0, 4)
    manual = str(ROOT / "docs/python.md")
    assert doctest.testfile(manual, module_relative=False, encoding="utf-8") == (0, 6)


def test_pydelphin_objects_are_meanings(english: locute.Locute) -> None:
    mrs = simplemrs.decode(DOG)
    for meaning in (mrs, dmrs.from_mrs(mrs), english.parse("The dog barks.").best):
        assert english.generate(meaning).best.surface == "The dog barks."


def test_a_batch_equals_the_command(
    english: locute.Locute, meanings: list[str]
) -> None:
    inputs = [*meanings[:100], "hello", DOG]
    printed = run("locute", "generate", stdin="\n".join(inputs)).stdout.splitlines()
    assert [
        a.best.surface if a else "" for a in english.generate_many(inputs)
    ] == printed


def test_errors_have_types(english: locute.Locute, tmp_path: Path) -> None:
    with pytest.raises(locute.GrammarError, match="nowhere"):
        locute.Locute(tmp_path / "nowhere.tdl")
    with pytest.raises(locute.ModelError, match="nowhere"):
        locute.Locute(model=tmp_path / "nowhere")
    with pytest.raises(locute.UsageError, match="no_root"):
        english.generate(DOG, roots=["no_root"])
    with pytest.raises(locute.UsageError, match="colour"):
        english.generate(DOG, colour=True)  # type: ignore[call-arg]
    with pytest.raises(locute.InvalidInputError, match="hello"):
        _ = english.generate("hello").best
    with pytest.raises(locute.NoResultError, match="_dgo_n_1"):
        _ = english.generate(
            DOG.replace("_dog", "_dgo"), no_guess=True, strict=True
        ).best
    with pytest.raises(locute.TrainingError, match="nowhere"):
        locute.train(tmp_path / "nowhere", tmp_path / "model")
    with pytest.raises(TypeError):
        english.generate_many(DOG)


def test_a_batch_lets_other_threads_run_and_answers_ctrl_c() -> None:
    slow = with_adjectives(*[f"blick{letter}" for letter in "abcdefghijklmnop"])
    english, start = locute.Locute(threads=1), time.monotonic()
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        english.generate_many([slow] * 10_000, all=True, timeout=0.2)
    assert english.generate(DOG)
    assert time.monotonic() - start < 200, "the rest of the batch was not cancelled"


def test_a_choice_trains_a_ranker(english: locute.Locute, tmp_path: Path) -> None:
    meaning = with_adjectives("big", "old")
    second = english.generate(meaning, n=5).results[1].surface
    data = tmp_path / "choices.jsonl"
    data.write_text(
        english.generate(meaning, n=5, prefer=second).extras["training"], "utf-8"
    )
    model = locute.train(data, tmp_path / "model", variance=10)
    assert locute.Locute(model=model).generate(meaning).best.surface == second


def test_a_treebank_trains_a_realizer(tmp_path: Path) -> None:
    data = tmp_path / "train.conllu"
    data.write_text(
        "1\tDogs\tdog\tNOUN\t_\tNumber=Plur\t2\tnsubj\t_\t_\n"
        "2\tbark\tbark\tVERB\t_\tTense=Pres\t0\troot\t_\t_\n"
    )
    answer = locute.Locute(tree_model=locute.train([data], tmp_path / "model")).realize(
        TREE
    )
    assert answer.best.surface == "Dogs bark"
    assert "nsubj" in str(answer._repr_svg_())


def test_paraphrase_and_translation(english: locute.Locute) -> None:
    sentence = "Kim gave the dog a ball."
    assert english.paraphrase(sentence).best.surface == "Kim gave a ball to the dog."
    translator = locute.Locute(
        TRANSLATION / "norwegian/config.tdl",
        transfer=TRANSLATION / "transfer/config.tdl",
        target="english",
    )
    assert translator.paraphrase("Hunden bjeffer.").best.surface == "The dog barks."
    assert (
        "_dog_n_1"
        in translator.transfer(translator.parse("Hunden bjeffer.").best).best.mrs
    )


def test_scores() -> None:
    assert (
        round(locute.score(["The dog barks."], [["It rains.", "The dog barks."]]))
        == 100
    )
    assert (
        locute.score(["the cat barks ."], ["the dog barks ."], "word-accuracy") == 0.75
    )
    with pytest.raises(locute.UsageError):
        locute.score(["one"], [])


def test_a_drawing_keeps_text_as_text(english: locute.Locute) -> None:
    drawing = ElementTree.fromstring(str(english.generate(named("<B>&"))._repr_svg_()))
    assert "<b>&" in [text.lower() for text in drawing.itertext()]


def test_objects_pickle_as_their_paths(english: locute.Locute) -> None:
    pickled, answer = pickle.dumps(english), english.generate(DOG)
    assert len(pickled) < 200
    assert pickle.loads(pickled).generate(DOG) == pickle.loads(pickle.dumps(answer))


def test_the_commands_come_with_the_package() -> None:
    assert (
        json.loads(run("locute", "info", "--format", "json").stdout)["lexical entries"]
        > 500
    )
    assert run("locute", "generate", stdin="hello").returncode == 1
    assert "paraphrase" in run("locute", "completions", "bash").stdout
