import json
import os

import numpy as np
import pytest

from spacy_simtext import SimtextError
from spacy_simtext.storage import ArrayFolder, atomic_path, cached_arrays


def write(path, values, version=1):
    return ArrayFolder.write(path, {"a": np.array(values)}, kind="thing", version=version, details={})


def read(path):
    return ArrayFolder.open(path, kind="thing", version=1).arrays["a"].tolist()


def test_a_failed_write_leaves_the_file_and_no_scratch(tmp_path):
    (path := tmp_path / "out.txt").write_text("before")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


def test_a_rewrite_does_not_disturb_a_reader(tmp_path):
    earlier = write(tmp_path, [1, 2])
    write(tmp_path, [3])
    assert (earlier.arrays["a"].tolist(), read(tmp_path)) == ([1, 2], [3])


def test_a_failed_rewrite_leaves_the_earlier_version(tmp_path):
    write(tmp_path, [1])
    with pytest.raises(TypeError):  # objects would need a pickle
        write(tmp_path, [object()])
    assert read(tmp_path) == [1]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(SimtextError, match="holds no thing"):
        write(tmp_path, [1])


def test_a_newer_format_is_refused_whatever_else_has_changed(tmp_path):
    (tmp_path / "manifest.json").write_text('{"kind": "thing", "format_version": 2}')
    with pytest.raises(SimtextError, match="newer release"):
        read(tmp_path)


def test_a_cut_off_array_is_named_as_damage(tmp_path):
    folder = write(tmp_path, range(1000)).manifest["folder"]
    (file := tmp_path / folder / "a.npy").write_bytes(file.read_bytes()[:200])
    with pytest.raises(SimtextError, match="damaged"):
        read(tmp_path)


def test_a_manifest_cannot_point_outside_its_folder(tmp_path):
    manifest = write(tmp_path / "inner", [1]).manifest | {"folder": ".."}
    (tmp_path / "inner" / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(SimtextError, match="damaged"):
        write(tmp_path / "inner", [2])


@pytest.mark.parametrize(("is_writable", "n_builds"), [(True, 1), (False, 2)])
def test_cached_arrays_are_built_once_if_they_can_be_kept(tmp_path, monkeypatch, is_writable, n_builds):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SIMTEXT_CACHE", str(tmp_path / ("folder" if is_writable else "file")))
    builds = []
    for _ in range(2):
        arrays = cached_arrays("key", lambda: builds.append(1) or {"a": np.arange(3)}, kind="thing")
        assert arrays["a"].tolist() == [0, 1, 2]
    assert len(builds) == n_builds


def test_what_a_killed_writer_left_is_removed_once_it_is_old(tmp_path):
    for name in ("arrays-old", "arrays-young"):
        (tmp_path / name).mkdir()
    os.utime(tmp_path / "arrays-old", (0, 0))
    written = write(tmp_path, [1]).manifest["folder"]
    assert {folder.name for folder in tmp_path.glob("arrays-*")} == {written, "arrays-young"}
