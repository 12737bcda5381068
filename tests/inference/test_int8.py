"""The default path on a CPU."""

import pickle

import pytest
import torch
from toys import save_encoder, toy_rows
from transformers import AutoModel

import hf_absa
from hf_absa.inference.int8_layers import Int8Encoder
from hf_absa.models.unpadded import encode_unpadded

TEXTS = [*(text for text, *_ in toy_rows(40, seed=3)), "rice", "here " * 33]


@pytest.fixture(autouse=True)
def _toys_are_wide_enough(monkeypatch):
    monkeypatch.setattr("hf_absa.inference.int8_layers.NARROWEST_INT8", 32)


@pytest.mark.parametrize("family", ["bert", "roberta"])
@torch.no_grad()
def test_both_fast_encoders_give_the_stock_ones_vectors(tmp_path, family):
    encoder = AutoModel.from_pretrained(save_encoder(tmp_path, family))
    for weight in encoder.encoder.parameters():  # so that attention and the biases matter
        weight.add_(torch.randn_like(weight) * 0.15)
    mask = torch.arange(21) < torch.tensor([3, 21, 8])[:, None]
    input_ids = torch.randint(5, 200, mask.shape).where(mask, encoder.config.pad_token_id)
    expected = encoder(input_ids, mask.long()).last_hidden_state[mask]
    torch.testing.assert_close(encode_unpadded(encoder, input_ids, mask)[mask], expected, atol=1e-4, rtol=0)
    assert 0 < (Int8Encoder(encoder, (2, 3))(input_ids, mask)[mask] - expected).std() < 0.05


def test_int8_is_close_and_does_not_depend_on_the_batch(trained):
    fast, exact = hf_absa.load(trained(), device="cpu"), hf_absa.load(trained(), precision="fp32").logits(TEXTS)
    together = fast.logits(TEXTS)
    assert 1e-5 < (together.sigmoid() - exact.sigmoid()).abs().max() < 0.05
    torch.testing.assert_close(together, torch.cat([fast.logits([text]) for text in TEXTS]), atol=1e-4, rtol=0)
    assert pickle.loads(pickle.dumps(fast)).logits(TEXTS).equal(together)


def test_the_int8_copy_follows_further_training(trained):
    model = hf_absa.load(trained(), device="cpu")
    before = model.logits(TEXTS)
    with torch.no_grad():
        model.model.encoder.encoder.layer[-1].output.dense.weight.zero_()
    assert not torch.allclose(model.logits(TEXTS), before, atol=0.01)
