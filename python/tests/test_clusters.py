"""Shards, and the Dask recipe on a real local cluster."""

import os
import runpy
import signal
from pathlib import Path

from conftest import ENGLISH, ROOT, run
from distributed import Client, LocalCluster

import locute


def test_dask_gives_what_one_process_does_though_a_worker_is_killed(
    meanings: list[str],
) -> None:
    generate, english = (
        runpy.run_path(str(ROOT / "examples/dask_generate.py"))["generate"],
        locute.Locute(threads=1),
    )
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", **settings) as cluster,
        Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        answers = generate(client, english, meanings[:300])
        first = next(answers)
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert [first, *answers] == english.generate_many(meanings[:300])


def test_merged_answers_equal_one_run(meanings: list[str], tmp_path: Path) -> None:
    inputs = "\n".join([*meanings[:20], "hello", meanings[20]])

    def shard(name: str, *options: str, stdin: str = inputs) -> Path:
        printed = run("locute", "generate", "-n", "2", *options, stdin=stdin)
        (tmp_path / name).write_text(printed.stdout, "utf-8")
        return tmp_path / name

    one, two, three = (shard(f"{i}", "--shard", f"{i}/3") for i in (1, 2, 3))
    merged = run("locute", "merge", three, one, two)
    assert (merged.returncode, merged.stdout) == (1, shard("whole").read_text("utf-8"))
    (tmp_path / "cut").write_text(two.read_text("utf-8")[:-40], "utf-8")
    for problem, other in {
        "shard 2/3 is missing": [],
        "is also in": [two, two],
        "unfinished": [tmp_path / "cut"],
        "another job": [shard("exact", "--shard", "2/3", "--exact")],
        "same inputs": [shard("few", "--shard", "2/3", stdin=meanings[0])],
        "not the output": [tmp_path / "whole"],
    }.items():
        refused = run("locute", "merge", one, three, *other)
        assert (refused.returncode, refused.stdout) == (
            2,
            "",
        ) and problem in refused.stderr


def test_treebanks_and_experiments_merge(tmp_path: Path) -> None:
    def sharded(name: str, *command: str | Path) -> Path:
        parts = [tmp_path / f"{name}.{i}" for i in (1, 2)]
        for i, part in enumerate(parts, 1):
            assert (
                run("locute", *command, "--shard", f"{i}/2", "-o", part).returncode == 0
            )
        assert (
            "missing" in run("locute", "merge", parts[1], "-o", tmp_path / name).stderr
        )
        assert run("locute", "merge", *parts, "-o", tmp_path / name).returncode == 0
        return tmp_path / name

    treebank = sharded(
        "treebank", "treebank", "--split", "dev", ENGLISH / "corpus/profile"
    )
    plan = tmp_path / "plan.toml"
    plan.write_text(
        'folds = 2\n[[ranker]]\nname = "maxent"\ngrid.variance = [0.1, 1, 10]\n'
    )
    experiment = ("experiment", plan, "--data", treebank)
    merged = run("locute", *experiment, "-o", sharded("results", *experiment))
    assert merged.stderr.count("from an earlier run") == 3
    assert merged.stdout == run("locute", *experiment, "-o", tmp_path / "whole").stdout
