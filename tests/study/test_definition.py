import pytest

from airthrift.errors import InputError
from airthrift.study.definition import read_study
from tests.damage import damaged, outcomes_of


@pytest.fixture
def runs_of(tmp_path):
    def read(text):
        (tmp_path / "study.toml").write_text(text)
        return read_study(tmp_path / "study.toml").runs

    return read


def test_lists_are_axes_and_the_seed_varies_fastest(runs_of):
    runs = runs_of('task = "mesh.plan"\nseeds = [3, 5]\n[grid]\nsinks = 2\nchannels = [1, 4]')
    assert [tuple(run.parameters.values()) for run in runs] == [
        (2, 1, 3),
        (2, 1, 5),
        (2, 4, 3),
        (2, 4, 5),
    ]


def test_a_run_is_new_when_a_file_that_it_names_has_changed(runs_of, tmp_path):
    def key(pdr, more=""):
        (tmp_path / "net.csv").write_text(f"src,dst,pdr\na,s,{pdr}\n")
        return runs_of(f'task = "mesh.plan"\n{more}\n[grid]\nfile = "net.csv"\nsink = "s"')[0].key

    assert key(1) == key(1, "seeds = 9") != key(0.9)


@pytest.mark.parametrize(
    ("stored", "named"),
    [("site", 'file = "site"'), ("tuned/model.safetensors", 'scheduler = "tuned"')],
)
def test_a_file_or_model_folder_needs_no_suffix_to_be_followed(runs_of, tmp_path, stored, named):
    def run(content):
        (tmp_path / stored).write_text(content)
        return runs_of(f'task = "mesh.simulate"\n[grid]\n{named}')[0]

    (tmp_path / "tuned").mkdir()
    assert run("before").key != run("after").key
    assert str(tmp_path) in str(run("after").arguments)


def test_a_models_folder_does_not_shadow_an_architecture_of_the_paper(runs_of, tmp_path):
    (tmp_path / "cnn").mkdir()
    (tmp_path / "cnn" / "model.safetensors").touch()
    (run,) = runs_of('task = "mesh.paper"\ngrid.model = "cnn"\ngrid.placement = "near"')
    assert run.arguments["model"] == "cnn"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('task = "mesh.plot"', "the task is mesh.plan"),
        ('task = "mesh.plan"\ngrid.chanels = 2', "chanels is no parameter"),
        ('task = "mesh.plan"\ngrid.channels = [1, "many"]', "channels.*found 'many'"),
        ('task = "mesh.simulate"\ngrid.load = [0.5, -1]', "load must be above 0"),
        ('task = "backscatter.compare"', "needs a value for scenario"),
        ('task = "mesh.plan"\ngrid.channels = []', "channels is empty"),
        ('task = "mesh.plan"\ngrid.seed = [1, 2]', "write seeds ="),
        ('task = "mesh.plan"\nseeds = 200000\ngrid.channels = [1, 2]', "over the limit"),
        ('task = "mesh.plan"\nversion = 2', "version"),
        ("task = mesh.plan", "not valid TOML"),
    ],
)
def test_a_wrong_study_is_refused_before_anything_runs(runs_of, text, message):
    with pytest.raises(InputError, match=message):
        runs_of(text)


def test_a_damaged_study_is_expanded_or_refused(tmp_path):
    path = tmp_path / "study.toml"
    text = 'title = "a"\n[[experiment]]\nname = "b"\ntask = "mesh.simulate"\nseeds = [1, 2]\n'
    text += 'grid.load = [0.5, 1]\ngrid.channels = 2\ngrid.scheduler = "greedy"\n'
    assert outcomes_of(damaged(text), path, lambda: read_study(path).runs, 2) == {True, False}
