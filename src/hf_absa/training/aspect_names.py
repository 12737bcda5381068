"""Starting each aspect from what its name means, which a few labelled texts cannot teach."""

import torch
from torch import Tensor
from torch.nn import functional
from transformers import PreTrainedTokenizerFast

from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.segments import cut, is_among
from hf_absa.starter.name_head import POLARITIES, NameHead
from hf_absa.text.encoding import Tokens, encode
from hf_absa.text.normalization import plain

_SAMPLE_SIZE = 64
# Per standard deviation of a token's likeness to the name: the logit of its attention, and of the aspect.
_QUERY_GAIN, _PRESENCE_GAIN = 1.0, 0.5
_ABSENT_LOGIT = -1.0


@torch.no_grad()
def start_from_starter(model: TRFBertModel, starter: NameHead, names: Tensor) -> None:
    """Give the model's head the weights that the starter's head has for its polarities and these name vectors."""
    config, head = model.config, model.head
    assert model.attention is not None
    model.attention.queries.weight.zero_()  # with no aspects, every token counts alike
    if config.aspects:
        queries, weight, bias = starter.aspect_weights(names)
        model.attention.queries.weight.copy_(queries)
        head.aspect.weight.copy_(weight)
        head.aspect.bias.copy_(bias)
    if rows := [POLARITIES.index(name) for name in config.polarities]:
        head.polarity.weight.copy_(starter.polarity.weight[rows])
        head.polarity_prior.weight.copy_(starter.polarity.bias[rows])


@torch.no_grad()
def start_from_names(model: TRFBertModel, tokenizer: PreTrainedTokenizerFast, texts: Tokens) -> None:
    """Turn each aspect's query and weights towards its name. A multilingual encoder finds it in any language."""
    aspects = model.config.aspects
    if model.attention is None or len(aspects) < 2:
        return
    model.eval()
    names = torch.stack([_token_vectors(model, encode(tokenizer, [plain(name)])).mean(0) for name in aspects])
    # What all the names share says only that they are short and in one language.
    directions = functional.normalize((names - names.nanmean(0)).nan_to_num())
    sample = torch.linspace(0, len(texts) - 1, _SAMPLE_SIZE).long().unique().tolist()
    tokens = _token_vectors(model, texts.select(sample))
    centre = tokens.mean(0)
    # Encoders differ in scale.
    directions /= ((tokens - centre) @ directions.T).std().clamp(min=1e-3)
    model.attention.queries.weight.add_(_QUERY_GAIN * directions)
    model.head.aspect.weight.add_(_PRESENCE_GAIN * directions)
    model.head.aspect.bias.add_(_ABSENT_LOGIT - _PRESENCE_GAIN * directions @ centre)


def _token_vectors(model: TRFBertModel, texts: Tokens) -> Tensor:
    input_ids, mask = cut(*texts.padded(model.device), model.config).select(slice(_SAMPLE_SIZE))
    vectors = model.encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state
    return vectors[mask & ~is_among(input_ids, model.config.frame_ids)]
