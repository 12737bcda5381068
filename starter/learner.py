"""The starter while it learns: LoRA on the encoder, a change to some token vectors, and a head at several depths."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from comments import Comment, Stretch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from sampling import Group, Step
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from hf_absa.starter.name_head import POLARITIES, NameHead
from hf_absa.text.encoding import encode

_RANK, _TOKEN_RANK = 32, 64
_ROW_TOKENS = 96
_NO_LABEL = -100
_SMOOTHING = 0.05
# Of the change that LoRA learned, this much is saved. The rest fits the corpus at the cost of other domains.
_KEPT_SHARE = 0.65


class Tagged(NamedTuple):
    """A text's token ids, and each token's aspect and polarity, or _NO_LABEL."""

    ids: list[int]
    aspects: list[int]
    polarities: list[int]


class Learner(nn.Module):
    """`depths` maps each layer that gets a head to the weight of its loss. `token_ids` may change their vectors."""

    def __init__(
        self, encoder: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, depths: dict[int, float], token_ids: Tensor
    ) -> None:
        super().__init__()
        self.tokenizer, self.depths, size = tokenizer, depths, encoder.config.hidden_size
        encoder.pooler = None
        encoder.set_attn_implementation("eager")  # on short rows its gradient is the faster
        for module in encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0  # slow on a CPU
        lora = LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules=["query", "key", "value", "dense"])
        self.encoder = inject_adapter_in_model(lora, encoder)
        self.heads = nn.ModuleDict({str(depth): NameHead(size) for depth in depths})
        self.codes = nn.Embedding(len(token_ids) + 1, _TOKEN_RANK, padding_idx=0)
        nn.init.zeros_(self.codes.weight)
        # Changes to a token's vector follow the directions in which these vectors differ most.
        vectors = encoder.get_input_embeddings().weight[token_ids].float()
        self.basis = nn.Parameter(torch.pca_lowrank(vectors, _TOKEN_RANK)[2].T.contiguous() * vectors.std() * 8)
        self.token_ids = token_ids
        self.code_rows = torch.zeros(len(tokenizer), dtype=torch.long)
        self.code_rows[token_ids] = torch.arange(1, len(token_ids) + 1)

    def freeze_in(self, dtype: torch.dtype) -> None:
        """Keep the frozen weights in the format that they are multiplied in, which spares a conversion each step."""
        for module in self.encoder.modules():
            if isinstance(module, LoraLayer):
                module.base_layer.to(dtype)
                module.cast_input_dtype_enabled = False

    @torch.no_grad()
    def centre_heads(self, groups: Sequence[Group]) -> None:
        names = [self._untagged(phrase) for group in groups for phrase in group.phrases.values()]
        texts = [self._untagged(comment.text) for group in groups for comment in group.comments]
        for head, name_states, text_states in zip(
            self.heads.values(), self._encode(names), self._encode(texts), strict=True
        ):
            name_vectors, tokens = torch.stack([one.mean(0) for one in name_states]), torch.cat(text_states)
            head.name_centre.copy_(name_vectors.mean(0))
            head.token_centre.copy_(tokens.mean(0))
            head.log_gains -= head.token_logits(tokens, name_vectors).std().log()
            head.biases.fill_(-2.5)

    def forward(self, step: Step) -> Tensor:
        parts = []
        for group in step.groups:
            parts.append([self._untagged(phrase) for phrase in group.phrases.values()])
            parts.append([self._tagged(comment, list(group.phrases)) for comment in group.comments])
        parts.append([self._tagged(tweet, []) for tweet in step.tweets])
        total = torch.zeros(())
        for (depth, weight), states in zip(self.depths.items(), self._encode(sum(parts, [])), strict=True):  # noqa: RUF017
            head, waiting = self.heads[str(depth)], iter(states)
            *found, tweets = ([next(waiting) for _ in part] for part in parts)
            with torch.autocast("cpu", enabled=False):
                for names, tokens, tagged in zip(found[::2], found[1::2], parts[1::2], strict=True):
                    name_vectors = torch.stack([one.mean(0) for one in names])
                    total = total + weight * _opinion_loss(head, name_vectors, tokens, tagged)
                    total = total + weight * _mood_loss(head, tokens, tagged) / 4
                total = total + weight * _mood_loss(head, tweets, parts[-1])
        return total / sum(map(len, parts[1::2]))

    def tensors(self) -> dict[str, Tensor]:
        """Return what `save_starter` takes."""
        tensors = {"tokens.ids": self.token_ids, "tokens.codes": self.codes.weight[1:], "tokens.basis": self.basis}
        for name, module in self.encoder.named_modules():
            if isinstance(module, LoraLayer):
                tensors[f"{name}.up"] = _KEPT_SHARE * module.lora_B["default"].weight
                tensors[f"{name}.down"] = module.lora_A["default"].weight
        return tensors | self.heads.state_dict(prefix="heads.")

    def _untagged(self, text: str) -> Tagged:
        return self._tagged(Comment("", [Stretch(text)]), [])

    def _tagged(self, comment: Comment, aspects: list[str]) -> Tagged:
        tokens = encode(self.tokenizer, [stretch.text for stretch in comment.stretches])
        labelled = [
            (
                token,
                aspects.index(stretch.aspect) if stretch.aspect else _NO_LABEL,
                POLARITIES.index(stretch.polarity) if stretch.polarity else _NO_LABEL,
            )
            for row, stretch in enumerate(comment.stretches)
            for token in tokens.select([row]).flat()[1:-1].tolist()
        ]
        opening, closing = ((int(token), _NO_LABEL, _NO_LABEL) for token in tokens.ids[[0, -1]])
        return Tagged(*map(list, zip(opening, *labelled[: _ROW_TOKENS - 2], closing, strict=True)))

    def _encode(self, texts: Sequence[Tagged]) -> list[Sequence[Tensor]]:
        """Return each text's token vectors at each depth. Texts are packed side by side, so little is padding."""
        lengths = [len(text.ids) for text in texts]
        rows = -(-sum(lengths) // _ROW_TOKENS)
        used, places = [0] * rows, {}
        for index in sorted(range(len(texts)), key=lambda index: -lengths[index]):
            row = used.index(min(used))
            places[index], used[row] = (row, used[row]), used[row] + lengths[index]
        width = -(-max(used) // 8) * 8  # each new shape makes the matrix library compile a kernel
        starts = (places[index][0] * width + places[index][1] for index in range(len(texts)))
        cells = torch.cat([torch.arange(start, start + length) for start, length in zip(starts, lengths, strict=True)])

        def packed(values: list[int]) -> Tensor:
            return torch.zeros(rows * width, dtype=torch.long).index_copy(0, cells, torch.tensor(values)).view(rows, -1)

        input_ids = packed([token for text in texts for token in text.ids])
        owners = packed([index for index, length in enumerate(lengths, 1) for _ in range(length)])
        changes = self.codes(self.code_rows[input_ids]) @ self.basis
        states = self.encoder(
            inputs_embeds=self.encoder.get_input_embeddings()(input_ids) + changes,
            position_ids=packed([place for length in lengths for place in range(length)]),
            token_type_ids=torch.zeros_like(input_ids),
            attention_mask=torch.where(owners[:, :, None] == owners[:, None], 0, -1e4).to(changes.dtype)[:, None],
            output_hidden_states=True,
        ).hidden_states
        return [states[depth].flatten(0, 1).index_select(0, cells).float().split(lengths) for depth in self.depths]


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=_NO_LABEL)


def _opinion_loss(head: NameHead, names: Tensor, vectors: Sequence[Tensor], tagged: Sequence[Tagged]) -> Tensor:
    """Judge each text's answer as a saved model would give it, and each token by the stretch that it lies in."""
    mask = _padded([text.ids for text in tagged]) != _NO_LABEL
    flat = torch.cat(list(vectors))
    tokens = flat.new_zeros(*mask.shape, flat.shape[1]).index_put((mask,), flat)  # `pad_sequence` has a slow gradient
    inside = _padded([text.aspects for text in tagged])[..., None] == torch.arange(len(names))
    polarities = _padded([text.polarities for text in tagged])
    present = inside.any(1)
    # An aspect with two opinions in one text has both polarities, each by its length.
    targets = inside.mT.float() @ functional.one_hot(polarities.clamp(min=0), len(POLARITIES)).float()

    queries, weight, bias = head.aspect_weights(names)
    attention = (tokens @ queries.T).masked_fill(~mask[..., None], -torch.inf).softmax(1)
    presence = (attention * (tokens @ weight.T)).sum(1) + bias
    token_polarity = head.polarity(tokens)
    polarity = attention.mT @ token_polarity

    loss = functional.binary_cross_entropy_with_logits(presence, present.float(), reduction="sum")
    wanted = functional.normalize(targets[present], p=1)
    loss += functional.cross_entropy(polarity[present], wanted, reduction="sum", label_smoothing=_SMOOTHING)
    loss -= (attention * inside).sum(1)[present].clamp(min=1e-4).log().sum() / 2
    by_token = functional.binary_cross_entropy_with_logits(
        head.token_logits(tokens, names), inside.float(), reduction="none"
    ).sum(2) + functional.cross_entropy(token_polarity.mT, polarities, reduction="none", label_smoothing=_SMOOTHING)
    return loss + ((by_token * mask).sum(1) / mask.sum(1)).sum() / 2


def _mood_loss(head: NameHead, vectors: Sequence[Tensor], tagged: Sequence[Tagged]) -> Tensor:
    """A text of one polarity should show it in the mean of its tokens, which is what the polarity task reads."""
    loss = torch.zeros(())
    for tokens, text in zip(vectors, tagged, strict=True):
        if len(found := set(text.polarities) - {_NO_LABEL}) == 1:
            wanted = torch.tensor(found.pop())
            loss = loss + functional.cross_entropy(head.polarity(tokens.mean(0)), wanted, label_smoothing=_SMOOTHING)
    return loss
