from pathlib import Path

import pytest

from airthrift import api, mesh
from airthrift.mesh.training import loop

EDGES = "src,dst,pdr\na,s,0.9\nb,a,1\n<b>c,b,1\nd,s,1\nx,y,1\n"
NETWORK = ("net.csv", "--sink", "s")


@pytest.fixture
def mesh_cli(cli):
    Path("net.csv").write_text(EDGES)
    return lambda *arguments: cli("mesh", *arguments)


def test_simulate_conserves_packets_lists_the_unreachable_and_writes_nothing(mesh_cli):
    command = (
        "simulate",
        *NETWORK,
        "--scheduler",
        "greedy",
        "--load",
        0.8,
        "--slots",
        5000,
        "--json",
    )
    result = mesh_cli(*command).json
    assert result["offered"] == result["delivered"] + result["dropped"] + result["backlog"]
    assert result["offered"] == pytest.approx(0.8 * 5000 * result["load_1_packets_per_slot"], 0.08)
    assert (result["collisions"], result["unreachable"]) == (0, ["x", "y"])
    assert sum(node["delivered"] for node in result["nodes"]) == result["delivered"]
    assert mesh_cli(*command).json == result != mesh_cli(*command, "--seed", 1).json
    assert [path.name for path in Path().iterdir()] == ["net.csv"]


def test_a_run_too_short_for_any_packet_still_has_a_report(mesh_cli):
    outcome = mesh_cli(
        "simulate", *NETWORK, "--scheduler", "csma", "--load", 1e-9, "--slots", 1, "-o", "out"
    )
    assert "0 offered" in outcome.stdout
    assert Path("out/report.html").exists()


def test_a_saved_plan_reports_delivery_by_node(mesh_cli):
    mesh_cli("plan", *NETWORK, "-o", "plan")
    result = mesh_cli("simulate", "net.csv", "--plan", "plan", "--json", "-o", "out").json
    assert {node["id"] for node in result["nodes"]} == {"a", "b", "<b>c", "d"}
    assert min(node["on_time"] / node["offered"] for node in result["nodes"]) > 0.985
    assert "&lt;b&gt;c" in Path("out/report.html").read_text(encoding="utf-8")
    refused = mesh_cli("simulate", "net.csv", "--plan", "plan", "--load", 0.5)
    assert (refused.code, "leave out --load" in refused.stderr) == (2, True)


def test_the_grenoble_plan_meets_its_target_when_replayed(cli, field_data):
    trace = field_data / "mesh" / "grenoble.k7.gz"
    cli("mesh", "plan", trace, "--sink", "0", "-o", "plan")
    result = cli("mesh", "simulate", trace, "--plan", "plan", "--drop-late", "--json").json
    shares = [node["delivery"] for node in result["nodes"] if node["id"] not in result["at_risk"]]
    assert (result["basis"], result["collisions"]) == ("replayed", 0)
    assert sum(shares) / len(shares) > 0.99


def test_compare_gives_every_scheduler_the_same_packets(mesh_cli):
    names = ("--scheduler", "greedy", "--scheduler", "local-greedy", "--scheduler", "csma")
    result = mesh_cli("compare", *NETWORK, *names, "--runs", 3, "--json", "-o", "out").json
    greedy, local, csma = result["schedulers"].values()
    assert greedy == local
    assert csma["offered"] == greedy["offered"]
    assert csma["delay_change"] > csma["ci95"]["delay_change"] > 0
    assert Path("out/report.html").read_text(encoding="utf-8").count("<svg") == 3
    assert "local-greedy" in mesh_cli("compare", *NETWORK, *names, "--runs", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("simulate", "net.csv"), "no sink"),
        (("simulate", *NETWORK, "--load", -1), "load must be"),
        (("simulate", *NETWORK, "--channels", 0), "channels"),
        (("simulate", *NETWORK, "--drop-late"), "--plan"),
        (("compare", *NETWORK, "--scheduler", "best"), "no scheduler"),
        (("compare", *NETWORK, "--scheduler", "greedy", "--runs", 0), "runs must be"),
        (("train", "-o", "out", "--rounds", 3), "--objective independent-set"),
        (("train", *NETWORK, "-o", "net.csv", "--steps", 1), "cannot be written"),
    ],
)
def test_bad_input_is_named(mesh_cli, arguments, cause):
    outcome = mesh_cli(*arguments)
    assert (outcome.code, cause in outcome.stderr) == (2, True)


def test_a_model_tuned_to_ones_own_network_can_be_run(mesh_cli):
    assert mesh_cli("train", *NETWORK, "--steps", 3, "-o", "tuned", "--json").json["steps"] == 3
    assert "multiplier" in Path("tuned/report.html").read_text(encoding="utf-8")
    assert mesh_cli("simulate", *NETWORK, "--scheduler", "tuned", "--json").json["collisions"] == 0


def test_an_interrupted_training_resumes_to_the_same_model(mesh_cli, monkeypatch):
    def interrupt(step, done):
        if done >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        api.mesh.train(
            "net.csv", mesh.Recipe(steps=6), api.mesh.Setup(["s"]), output="cut", progress=interrupt
        )
    assert "other settings" in mesh_cli("train", *NETWORK, "--steps", 7, "-o", "cut").stderr
    resumed = mesh_cli("train", *NETWORK, "--steps", 6, "-o", "cut", "--json").json
    whole = mesh_cli("train", *NETWORK, "--steps", 6, "-o", "whole", "--json").json
    assert (resumed["resumed_at_step"], resumed["figures"]) == (3, whole["figures"])
    assert (
        Path("cut/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()
    )
    assert not Path("cut/checkpoint.safetensors").exists()


def test_training_for_independent_sets_learns_to_beat_greedy(cli):
    options = ("--objective", "independent-set", "--rounds", 3, "--steps", 150)
    (loss,) = cli("mesh", "train", *options, "-o", "out", "--json").json["figures"].values()
    assert loss["last"] < 0.97
