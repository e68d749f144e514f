"""The command as a process: how it starts, and how it ends when its output cannot be written."""

import os
import resource
import subprocess
import sys

import pytest

from anchorviz.cli import flags, main
from anchorviz.errors import InputError
from anchorviz.saving import save
from tests.datasets import cloud, coco_of, write
from tests.model_files import model_yaml


@pytest.fixture
def start(tmp_path, pytestconfig):
    write(tmp_path, {"set/a.json": coco_of(cloud(30, spread=0.4)), "model.yaml": model_yaml()})

    def start(*words, python=(), max_file_bytes=resource.RLIM_INFINITY, stdout=subprocess.PIPE):
        return subprocess.run(
            [sys.executable, "-B", *python, "-m", "anchorviz", *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes)),
        )

    return start


@pytest.mark.parametrize("flag", ["--version", "--help"])
def test_the_version_and_the_help_need_no_library(flag, start):
    done = start(flag, python=["-X", "importtime"])
    assert (done.returncode, "anchorviz" in done.stdout, "numpy" in done.stderr) == (0, True, False)


def test_a_write_that_fails_half_way_leaves_the_config(start, tmp_path):
    done = start("learn", "set", "--config", "model.yaml", "--output", "model.yaml", "--force", max_file_bytes=100)
    assert (done.returncode, done.stderr) == (2, "anchorviz: model.yaml cannot be written: File too large.\n")
    assert (tmp_path / "model.yaml").read_text() == model_yaml()
    assert sorted(os.listdir(tmp_path)) == ["model.yaml", "set"]


@pytest.mark.parametrize("python", [[], ["-u"]], ids=["buffered", "unbuffered"])
def test_a_cut_off_export_is_an_error(python, start, tmp_path):
    with (tmp_path / "out").open("wb") as stream:
        done = start("learn", "set", "--export", "json", python=python, max_file_bytes=100, stdout=stream)
    assert done.returncode == 2
    assert done.stderr.endswith("anchorviz: The output is incomplete: File too large.\n")


def test_a_closed_pipe_ends_quietly(start):
    reader, writer = os.pipe()
    os.close(reader)
    done = start("learn", "set", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_ctrl_c_ends_quietly(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(flags, "labels", interrupt)
    assert (main(["learn", "set"]), *capsys.readouterr()) == (130, "", "")


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "real.cfg", tmp_path / "link.cfg"
    target.touch(0o640)
    link.symlink_to(target)
    save(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)


@pytest.mark.parametrize("name", [".", "missing/a", "x" * 300])
def test_a_path_that_cannot_be_written_is_named(name, tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        save(tmp_path / name, b"")


def test_the_help_of_a_command_needs_no_pandas(start):
    done = start("learn", "--help", python=["-X", "importtime"])
    assert (done.returncode, "--kit" in done.stdout, "pandas" in done.stderr) == (0, True, False)
