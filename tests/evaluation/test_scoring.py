import pytest
from toys import write_csv

import hf_absa


def test_training_file_is_scored_on_its_held_out_part(trained, toy_file):
    assert hf_absa.evaluate(trained(), toy_file)["texts"] == len(hf_absa.load_dataset(toy_file)["test"])
    assert hf_absa.evaluate(trained(), toy_file, split="all")["texts"] == 300


def test_only_seen_texts_is_an_error(trained, toy_file):
    with pytest.raises(hf_absa.AbsaError, match="split='all'"):
        hf_absa.evaluate(trained(), hf_absa.load_dataset(toy_file)["train"])


def test_new_file_is_scored_whole_and_unknown_labels_are_errors(trained, tmp_path, caplog):
    file = write_csv(tmp_path / "new.csv", [("rice great", "food", "positive"), ("bill awful", "parking", "negative")])
    scores = hf_absa.evaluate(trained(), file)
    assert (scores["texts"], scores["aspect_recall_micro"]) == (2, 0.5)
    assert "no aspect parking" in caplog.text
