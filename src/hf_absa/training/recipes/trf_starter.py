"""How TRFBert learns from labels without forgetting what the starter knows."""

import math
from dataclasses import replace

from hf_absa.data.schema import NEUTRAL
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.unpadded import BertModule
from hf_absa.text.encoding import encode
from hf_absa.training.anchor import Anchor
from hf_absa.training.classifier import Classifier
from hf_absa.training.examples import Encoded
from hf_absa.training.frozen_layers import CachedScorer

# The forest gets half its usual say on a label that has this many examples. The starter needs none.
_EXAMPLES_FOR_HALF_TRUST = 100
# Longer training learns the labels' mistakes, and forgets plain sentences.
_EPOCH_SHARE, _STEP_SHARE = 0.75, 0.3
# How common each label is has to be learned anew, and quickly.
_BIAS_RATE_GAIN = 5
# The starter is surer of a real mention than the other models are, so it can afford to ask more of a long text.
LONG_TEXT_PENALTIES = [round(1.1 * math.log(max(segments / 3, 1)), 2) for segments in range(1, 16)]


def for_starter(classifier: Classifier, model: TRFBertModel) -> Classifier:
    """Return the classifier with fewer steps, and with its weights drawn back towards the starter's after them."""
    job, settings = classifier.job, classifier.job.settings
    # The starter has met varied forms of text already, and unchanged texts can be cached.
    settings = replace(settings, token_dropout=0.0, plain_share=0.0)
    if settings.min_steps:  # or the user chose the epochs
        epochs, steps = math.ceil(_EPOCH_SHARE * settings.epochs), int(_STEP_SHARE * settings.min_steps)
        settings = replace(settings, epochs=epochs, min_steps=steps)
    encoder, head = classifier.groups
    biases = [model.head.aspect.bias, model.head.polarity_prior.weight]
    weights = [one for one in head["params"] if all(one is not bias for bias in biases)]
    groups = [encoder, head | {"params": weights}, {"params": biases, "lr": _BIAS_RATE_GAIN * head["lr"]}]
    anchor = Anchor([*encoder["params"], *weights], len(job.validation))
    classifier = replace(classifier, job=replace(job, settings=settings), groups=groups, anchor=anchor)

    bert: BertModule = model.encoder
    frozen = sum(not any(one.requires_grad for one in layer.parameters()) for layer in bert.encoder.layer)
    if not frozen or settings.train_embeddings:
        return classifier
    scorer = CachedScorer(model.to(job.accelerator.device), frozen)
    with job.accelerator.autocast():
        scorer.remember(encode(classifier.tokenizer, [one["text"] for one in (*job.train, *job.validation)]))
    return replace(classifier, scorer=scorer)


def forest_trust(train: Encoded) -> list[float]:
    """Return the forest's say on each aspect, and on polarity, where the rarer of praise and complaint counts."""
    config = train.config
    counts = train.targets.view(-1, *config.grid).sum(0)
    opinions = (count for name, count in zip(config.polarities, counts.sum(0), strict=False) if name != NEUTRAL)
    examples = [*counts.sum(1), min(opinions, default=0)]
    return [round(float(count / (count + _EXAMPLES_FOR_HALF_TRUST)), 3) for count in examples]
