import numpy as np
import pandas as pd
import pytest

from analysis.files import chroma
from analysis.files.chroma import read_chroma
from analysis.files.errors import InputError

FRAMES = np.random.default_rng(0).integers(9, size=(30, 12))


def test_each_form_gives_the_same_frames(tmp_path):
    np.save(tmp_path / "librosa.npy", FRAMES.T)
    np.savez(tmp_path / "rated.npz", anything=FRAMES, frame_rate=4)
    rows = [f"{'' if at else 'a.wav'},{at / 4},{','.join(map(str, row))}" for at, row in enumerate(FRAMES)]
    (tmp_path / "annotator.csv").write_text("\n".join(rows))
    pd.DataFrame(FRAMES).to_csv(tmp_path / "indexed.csv")
    pd.DataFrame(FRAMES).to_csv(tmp_path / "numbered.csv", index=False)
    pd.DataFrame(FRAMES, np.arange(30) / 4, list("CcDdEFfGgAaB")).to_csv(tmp_path / "named.csv")
    read = {path.stem: read_chroma(path) for path in tmp_path.iterdir()}
    assert all(np.array_equal(each.frames, FRAMES) for each in read.values())
    assert {name: each.frame_rate for name, each in read.items()} == (
        dict.fromkeys(["rated", "annotator", "named"], 4) | dict.fromkeys(["librosa", "indexed", "numbered"])
    )


def test_bad_chroma_is_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[1] * 12, [-1] * 12]))
    (tmp_path / "a.npz").write_text("not arrays")
    pd.DataFrame(FRAMES, np.arange(30) * 46.4).to_csv(tmp_path / "a.csv", header=False)
    for name, cause in {"npy": "frame 2: .* negative", "npz": "12 or 24", "csv": "not milliseconds"}.items():
        with pytest.raises(InputError, match=cause):
            read_chroma(tmp_path / f"a.{name}")


def test_an_archive_is_judged_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(chroma, "LARGEST_BYTES", 1_000_000)
    np.savez_compressed(tmp_path / "a.npz", np.zeros((20_000, 12)))
    with pytest.raises(InputError, match="over 1 MB"):
        read_chroma(tmp_path / "a.npz")


def test_a_column_of_remarks_is_passed_over_and_a_missing_time_is_not(tmp_path):
    table = pd.DataFrame(FRAMES).add_prefix("bin ").assign(time_s=np.arange(30) / 4, remark="checked")
    table.to_csv(tmp_path / "a.csv", index=False)
    assert read_chroma(tmp_path / "a.csv").frame_rate == 4
    table.assign(time_s=table["time_s"].where(table.index > 0)).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="times must rise"):
        read_chroma(tmp_path / "a.csv")


def test_a_further_column_of_numbers_is_never_taken_for_a_bin(tmp_path):
    from_c = ["C", "C.", "D", "D.", "E", "F", "F.", "G", "G.", "A", "A.", "B"]
    table = pd.DataFrame(FRAMES, pd.Index(np.arange(30) / 4, name="time"), from_c).assign(energy=7)
    table.to_csv(tmp_path / "a.csv")
    assert np.array_equal(read_chroma(tmp_path / "a.csv").frames, np.roll(FRAMES, 3, axis=1))
    table.set_axis([*"mnopqruvwxyz", "energy"], axis=1).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="12 or 24"):
        read_chroma(tmp_path / "a.csv")
