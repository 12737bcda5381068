from dataclasses import replace

import pytest
import torch

from hf_absa import AbsaError
from hf_absa.precision import fastest_precision
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.loop import Objective, Stage, create_accelerator, fit
from hf_absa.training.settings import Settings


def run(f1_by_epoch=None, refines=False, precision="fp32", scale=1.0, **changes):
    """Fit a line; return its final weights, its weights at each validation, and the history."""
    torch.manual_seed(0)
    module, inputs = torch.nn.Linear(3, 1), torch.randn(21, 3) * scale
    snapshots = []

    def validate():
        snapshots.append(module.weight.cpu().clone())
        f1 = f1_by_epoch[len(snapshots) - 1] if f1_by_epoch else len(snapshots)
        return {"validation_f1": f1, "validation_loss": -f1, "f1_error": 0.02}

    def loss(rows):
        batch = inputs[rows].to(module.weight.device)
        return (module(batch) - batch[:, :1]).square().mean()

    stage = Stage(
        "line",
        Objective(loss, module),
        [1] * 21,
        validate,
        [{"params": list(module.parameters()), "lr": 0.05}],
        refines,
    )
    history = fit(
        stage, replace(Settings(epochs=3, min_steps=0), **changes), create_accelerator(precision), Checkpoints()
    )
    return module.weight.detach().cpu(), snapshots, history


def test_accumulation_equals_a_larger_batch():
    torch.testing.assert_close(run(batch_size=2, gradient_accumulation=5)[0], run(batch_size=10)[0])
    assert not torch.allclose(run(batch_size=2)[0], run(batch_size=10)[0])


def test_early_stopping_restores_the_best_epoch():
    weights, snapshots, history = run([0.2, 0.9, 0.5, 0.4, 1.0], epochs=5, patience=2)
    assert [epoch["kept"] for epoch in history] == [False, True, False, False]
    assert weights.equal(snapshots[1])


def test_a_later_epoch_within_noise_of_the_best_is_kept():
    assert [epoch["kept"] for epoch in run([0.9, 0.89, 0.8])[2]] == [False, True, False]


def test_a_refinement_that_does_not_help_is_undone():
    weights, snapshots, _ = run([0.9, 0.5, 0.5, 0.5], refines=True)
    assert weights.equal(snapshots[0])


def test_little_data_gets_more_epochs():
    assert len(run(min_steps=20)[2]) == 10


def test_precision_can_change_between_runs():
    full, half = run()[0], run(precision="bf16")[0]
    assert not full.equal(half)
    torch.testing.assert_close(full, half, atol=0.05, rtol=0)


@pytest.mark.parametrize(("native", "expected"), [(True, "bf16"), (False, "fp32")])
def test_bf16_only_where_the_processor_has_it(monkeypatch, native, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert fastest_precision("cpu") == expected


def test_divergence_is_an_error():
    with pytest.raises(AbsaError, match="diverged"):
        run(scale=1e30)
