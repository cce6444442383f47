"""Unchanged PyDelphin, with `locute-ace` as its executable."""

import gzip
import json
import os
import tarfile
from pathlib import Path

import pytest
from conftest import DOG, ENGLISH, TRANSLATION, named, run, with_adjectives
from delphin import ace, commands, derivation, itsdb, mrs
from delphin.codecs import simplemrs

EXECUTABLE = "locute-ace"
BROKEN = [
    "[ [ ] ]",
    '[ "]"',
    '[ LTOP: h0 RELS: < [ named LBL: h1 CARG: "Kim ] > ]',
    "words [ hello\n\n world ] more words",
    DOG.replace("h5 qeq h7", "h5 qeq"),
    DOG.replace("LBL: h7", "LBL: h7 [ h NUM: sg ]"),
]


def compiled(config: Path, image: Path) -> Path:
    ace.compile(config, image, executable=EXECUTABLE)
    return image


@pytest.fixture(scope="module")
def image(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compiled(
        ENGLISH / "config.tdl", tmp_path_factory.mktemp("ace") / "english.dat"
    )


def test_generation_gives_surface_derivation_tree_and_mrs(image: Path) -> None:
    response = ace.generate(image, with_adjectives("big", "old"), executable=EXECUTABLE)
    surfaces = {result["surface"] for result in response.results()}
    assert {"The big old dog barks.", "The old big dog barks."} <= surfaces
    best = response.result(0)
    assert len(best.derivation().terminals()) >= 5
    assert best.tree()[0] == "S"
    assert len(best.mrs().rels) == 5
    assert response["run"]["lexicon"] > 500


def test_the_plain_protocol_shows_what_is_asked_for(image: Path) -> None:
    options = [
        "-1",
        "--show-realization-trees",
        "--show-realization-mrses",
        "--show-probability",
    ]
    response = ace.generate(
        image, DOG, cmdargs=options, executable=EXECUTABLE, tsdbinfo=False
    )
    [result] = response.results()
    assert result["SENT"] == "The dog barks."
    assert result.derivation() and result.mrs()


@pytest.mark.parametrize("tsdbinfo", [True, False])
def test_a_broken_mrs_gets_one_reply_and_the_next_is_served(
    image: Path, tsdbinfo: bool
) -> None:
    with ace.ACEGenerator(
        image, ["-1"], executable=EXECUTABLE, tsdbinfo=tsdbinfo
    ) as generator:
        for broken in BROKEN:
            assert generator.interact(broken).results() == []
            assert len(generator.interact(DOG).results()) == 1


def test_a_quote_in_a_sentence_survives(image: Path) -> None:
    response = ace.generate(image, named('Kim "K\\" Lee'), executable=EXECUTABLE)
    assert response.result(0)["surface"] == 'Kim "K\\" Lee barks.'


def test_a_fallback_is_no_result(image: Path) -> None:
    clash = DOG.replace("_bark_v_1", "_rain_v_1")
    assert run("locute", "generate", stdin=clash).stdout.strip()
    response = ace.generate(image, clash, executable=EXECUTABLE)
    assert response.results() == [] and response["error"]


def test_the_subsumption_test_can_be_switched_off(image: Path) -> None:
    impossible = DOG.replace("h5 qeq h7 >", "h5 qeq h7 > ICONS: < x3 focus e2 >")
    assert not ace.generate(image, impossible, executable=EXECUTABLE).results()
    options = ["--disable-subsumption-test"]
    assert ace.generate(
        image, impossible, cmdargs=options, executable=EXECUTABLE
    ).results()


@pytest.mark.parametrize("tsdbinfo", [True, False])
def test_parsing(image: Path, tsdbinfo: bool) -> None:
    options = ["--rooted-derivations"]
    with ace.ACEParser(
        image, options, executable=EXECUTABLE, tsdbinfo=tsdbinfo
    ) as parser:
        assert parser.interact('barks "the the').results() == []
        response = parser.interact("The dog barks.")
    if tsdbinfo:
        forms = [token.form for token in response.tokens("initial").tokens]
        assert forms == ["The", "dog", "barks", "."]
    best = response.result(0)
    assert [ep.predicate for ep in best.mrs().rels] == [
        "_the_q",
        "_dog_n_1",
        "_bark_v_1",
    ]
    assert derivation.from_string(best["derivation"]).entity == "root_sentence"


def test_the_parser_pipes_into_the_generator() -> None:
    parsed = run(EXECUTABLE, "-1Tf", stdin="[the] the\nThe dog barks.\n")
    assert run(EXECUTABLE, "-1e", stdin=parsed.stdout).stdout == "The dog barks.\n\n"


def test_transfer(tmp_path: Path) -> None:
    image = compiled(TRANSLATION / "transfer/config.tdl", tmp_path / "transfer.dat")
    with ace.ACETransferer(image, executable=EXECUTABLE) as transferer:
        assert transferer.interact("[ [ ] ]").results() == []
        results = transferer.interact(
            "[ RELS: < [ _stor_a LBL: h1 ARG0: e2 ] > ]"
        ).results()
    assert [result.mrs().rels[0].predicate for result in results] == [
        "_big_a_1",
        "_large_a_1",
    ]


@pytest.mark.parametrize("flag", ["--itsdb-forest", "--ubertagging", "--udx", "-p"])
def test_a_flag_that_is_not_honoured_is_refused_by_name(flag: str) -> None:
    refused = run(EXECUTABLE, flag)
    assert refused.returncode != 0 and f"'{flag}'" in refused.stderr


def test_exit_status_and_foreign_images(tmp_path: Path) -> None:
    assert run(EXECUTABLE, "-e", stdin="[ [ ] ]\n").returncode == 255
    (tmp_path / "erg.dat").write_bytes(bytes(100))
    assert "compile it again" in run(EXECUTABLE, "-g", tmp_path / "erg.dat").stderr


def test_a_file_that_breaks_off_is_an_error(tmp_path: Path) -> None:
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"The dog barks.\n")[:-4])
    cut = run(EXECUTABLE, tmp_path / "cut.gz")
    assert cut.returncode == 255 and "cannot be read" in cut.stderr


@pytest.mark.skipif("LOCUTE_DATA" not in os.environ, reason="needs the Matrix grammars")
def test_delphin_process_reproduces_the_gold_readings_of_matrix_grammars(
    tmp_path: Path,
) -> None:
    data = Path(os.environ["LOCUTE_DATA"])
    with tarfile.open(data / "matrix.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    suites = sorted(tmp_path.glob("matrix/*/expected.jsonl"))[::20]
    assert len(suites) > 20
    different = []
    for suite in suites:
        folder, items = (
            suite.parent,
            list(map(json.loads, suite.read_text("utf-8").splitlines())),
        )
        (folder / "items").write_text(
            "".join(f" {item['input']}\n" for item in items), "utf-8"
        )
        commands.mkprof(
            folder / "profile", folder / "items", data / "redwoods/mrs/relations"
        )
        image = compiled(folder / "ace/config.tdl", folder / "image.dat")
        commands.process(
            image, folder / "profile", executable=EXECUTABLE, report_progress=False
        )
        responses = itsdb.TestSuite(folder / "profile").processed_items()
        for item, response in zip(items, responses, strict=True):
            gold = [simplemrs.decode(text) for text in item["mrs"]]
            found = [result.mrs() for result in response.results()]
            if mrs.compare_bags(found, gold) != (0, len(gold), 0):
                different.append((folder.name, item["input"]))
    # This grammar's root admits a bare lexical entry, which ACE never offers to it.
    assert different == [("adj-luo", "ber")]
