import pytest
import torch

import hf_absa
from hf_absa.evaluation.classifiers import Classifiers
from hf_absa.models.modeling_cnn_attention import _convolve
from hf_absa.text.encoding import encode
from hf_absa.training.examples import Encoded
from hf_absa.training.tfidf_fitting import feature_matrix


def test_the_papers_layers_and_padding(toy_file, quick_for, tmp_path):
    hf_absa.train(toy_file, tmp_path, **quick_for("cnn-attention", "paper"))
    analyzer = hf_absa.load(tmp_path)
    model = analyzer.model
    assert [(one.out_channels, *one.kernel_size) for one in model.convolutions] == [(32, 2), (64, 2)]
    assert (model.dense.out_features, model.linear, model.attention) == (256, None, None)
    texts = ["rice", "bill awful but staff great again today"]
    torch.testing.assert_close(analyzer.logits(texts), torch.cat([analyzer.logits([text]) for text in texts]))


@pytest.mark.parametrize("task", ["joint", "aspect", "polarity"])
def test_saved_regressions_equal_scikit_learn(quick_for, toy_file, tmp_path, task):
    hf_absa.train(toy_file, tmp_path, task=task, romanised_share=0.0, **quick_for("cnn-attention"))
    analyzer = hf_absa.load(tmp_path)
    model = analyzer.model
    data = hf_absa.load_dataset(toy_file, task=task)
    known = Encoded.of([*data["train"], *data["validation"]], analyzer.tokenizer, model.config)
    fitted = Classifiers("logistic-regression", feature_matrix(model.tfidf, known.tokens), known.examples, model.config)
    unseen = encode(analyzer.tokenizer, ["rice muni", "দাম kyau sosai"])
    ours, theirs = model.linear(model.tfidf(*unseen.padded())), fitted.scores(feature_matrix(model.tfidf, unseen))
    torch.testing.assert_close(ours.aspect.sigmoid(), theirs.aspect.sigmoid(), atol=1e-4, rtol=0)
    torch.testing.assert_close(ours.polarity.softmax(-1), theirs.polarity.softmax(-1), atol=1e-4, rtol=0)


def test_convolution_equals_torchs():
    convolution, tokens = torch.nn.Conv1d(4, 5, 3), torch.randn(2, 6, 4)
    expected = convolution(torch.nn.functional.pad(tokens.transpose(1, 2), (2, 0))).transpose(1, 2)
    torch.testing.assert_close(_convolve(tokens, convolution), expected)
