"""Each method of training, on its own terms."""

import pytest
import torch
from runs import copied, fitted, same, tiny_job
from torch.nn import functional
from torch.nn.attention import SDPBackend

from karum.pipeline.recipe import load_recipe
from karum.training.backends import Backend
from karum.training.batches import Batch, Position
from karum.training.dropout import Dropout
from karum.training.muon import orthogonalize
from karum.training.network import NO_TOKEN
from karum.training.objectives import Objective, symmetric_divergence
from karum.training.optimizers import make_optimizers
from karum.training.schedule import Schedule
from karum.training.stepping import Stepper


@pytest.fixture(params=["scratch", "byt5"])
def job(request, toy_data):
    pretrained = request.getfixturevalue("byt5") if request.param == "byt5" else None
    return lambda **keys: tiny_job(toy_data, pretrained, **{"batch_size": 6, "accumulation": 1} | keys)


def first_batch(job):
    return next(job.batches.steps(job.schedule, Position()))[0][0]


def loss_of(job):
    batch = first_batch(job)
    return Objective(job.build(), job.settings, False)(batch.source, batch.target).item()


def test_r_drop_adds_nothing_without_dropout_and_something_with_it(job):
    assert loss_of(job(dropout=0, r_drop=5)) == pytest.approx(loss_of(job(dropout=0)))
    assert loss_of(job(dropout=0.3, r_drop=5)) > loss_of(job(dropout=0.3, r_drop=1)) + 0.1


def test_the_divergence_is_the_mean_of_both_kls():
    first, second = torch.randn(2, 7, 11, generator=torch.Generator().manual_seed(0)).log_softmax(2)
    both = [functional.kl_div(*pair, reduction="sum", log_target=True) for pair in ((first, second), (second, first))]
    assert symmetric_divergence(first, second).item() == pytest.approx(sum(both).item() / 2)


def test_pgd_stays_in_its_ball_raises_the_loss_and_restores_the_weights(job):
    losses = []
    for steps, least, most in (0, 0, 0), (1, 0.2, 0.2), (3, 0.3, 0.5), (12, 0.5, 0.5):
        made = job(dropout=0, pgd_steps=steps)
        network, batch = made.build(), first_batch(made)
        objective, before = Objective(network, made.settings, False), copied(network.weights())
        shift = objective.attack(batch.source, batch.target)
        with objective.shifted(shift):
            losses.append(objective(batch.source, batch.target).item())
        assert least - 1e-5 <= shift.norm() <= most + 1e-5
        assert same(before, network.weights()) and all(each.grad is None for each in network.parameters())
    assert losses[0] < losses[1] < losses[2] <= losses[3]


def gradients(job, batches=None):
    """Those that reach the optimiser."""
    network, found = job.build(), {}
    stepper = Stepper(network, job.settings, Backend())
    stepper.optimizers[0].register_step_pre_hook(
        lambda *_: found.update({name: each.grad.clone() for name, each in network.named_parameters()})
    )
    stepper.step(1, batches or [first_batch(job)], 1e-3)
    return found


def test_pgd_changes_the_gradient_as_far_as_its_ball_reaches(job):
    clean = gradients(job(dropout=0))
    assert same(clean, gradients(job(dropout=0, pgd_steps=2, pgd_radius=1e-9)), 1e-5)
    assert not same(clean, gradients(job(dropout=0, pgd_steps=2)), 1e-4)


def test_accumulated_batches_give_the_gradient_of_one_large_batch(job):
    whole = first_batch(job())
    parts = [Batch(whole.source[rows], whole.target[rows]) for rows in (slice(1), slice(1, None))]
    assert same(gradients(job(dropout=0), [whole]), gradients(job(dropout=0, accumulation=2), parts), 1e-5)


def test_clipping_limits_the_gradients_norm(job):
    clipped, free = (torch.nn.utils.get_total_norm(gradients(job(clip=clip)).values()) for clip in (0.01, 0))
    assert clipped == pytest.approx(0.01, rel=1e-3) and free > 0.1


def test_gradient_checkpointing_keeps_less_and_changes_nothing(job):
    def kept(checkpointing):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each: sizes.append(each.numel()) or each, lambda each: each
        ):
            return gradients(job(dropout=0.2, r_drop=1, pgd_steps=1, gradient_checkpointing=checkpointing)), sum(sizes)

    (plain, more), (recomputed, less) = kept(False), kept(True)
    assert same(plain, recomputed, 1e-6) and less < 0.7 * more


def test_checkpointing_recomputes_with_the_same_attention_kernels(job, monkeypatch):
    monkeypatch.setattr("karum.training.devices._ATTENTION", [SDPBackend.MATH])
    assert same(gradients(job(dropout=0)), gradients(job(dropout=0, gradient_checkpointing=True)), 1e-6)


def test_bfloat16_gives_nearly_the_same_gradient(job):
    exact, rough = (
        torch.cat([each.flatten() for each in gradients(job(precision=name)).values()]) for name in ("fp32", "bf16")
    )
    assert not exact.equal(rough) and functional.cosine_similarity(exact, rough, 0) > 0.95


@pytest.mark.parametrize(
    ("optimizer", "beta1", "copies"), [("adafactor", 0, 0), ("adafactor", 0.9, 1), ("adamw", 0.9, 2), ("muon", 0.9, 1)]
)
def test_each_optimizer_learns_and_keeps_the_state_that_it_should(toy_data, optimizer, beta1, copies):
    job = tiny_job(toy_data, optimizer=optimizer, beta1=beta1, steps=40, checkpoints=1)
    network, batch = job.build(), first_batch(job)
    objective = Objective(network, job.settings, False)
    before = objective(batch.source, batch.target)
    before.backward()
    (first := make_optimizers(network, job.settings)[0]).step()
    matrix = network.encoder[0].feed_forward.expand.weight
    assert sum(getattr(each, "shape", None) == matrix.shape for each in first.state[matrix].values()) == copies
    network.set_weights(fitted(job).weights)
    assert objective(batch.source, batch.target) < 0.6 * before


def test_muon_makes_updates_nearly_orthogonal():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalize(torch.randn(3, 32, 96) * 1e-3))
    assert values.min() > 0.6 and values.max() < 1.25


@pytest.mark.parametrize(("warmup", "peak"), [("steps=7", 7), ("epochs=1.1", 22), ("share=0.1", 10), ("steps=0", 1)])
def test_the_rate_rises_through_the_warm_up_and_then_falls(warmup, peak):
    settings = load_recipe("default", ["training.epochs=5", f"training.warmup_{warmup}"]).training
    schedule = Schedule(settings, [], lambda stage: 20)
    rates = [schedule.learning_rate(step) for step in range(1, schedule.steps + 1)]
    assert len(rates) == 100 and rates[peak - 1] == pytest.approx(3e-3) and 0 < rates[-1] < 5e-5
    assert rates[:peak] == sorted(rates[:peak]) and rates[peak - 1 :] == sorted(rates[peak - 1 :], reverse=True)


@pytest.mark.parametrize("size", [100_000, 5_000_000])
def test_dropout_from_the_pool_drops_its_share_anew_each_time(size):
    torch.manual_seed(0)
    dropout = Dropout(0.25)
    first, second = dropout(torch.ones(size)), dropout(torch.ones(size))
    assert first.mean() == pytest.approx(1, abs=0.01) and (first == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.25**2, abs=0.01)


def test_padding_changes_nothing(job):
    made = job(dropout=0)
    network, batch = made.build(), first_batch(made)
    padded = (functional.pad(ids, (0, 5), value=NO_TOKEN) for ids in (batch.source, batch.target))
    assert torch.allclose(network(batch.source, batch.target), network(*padded), atol=1e-4)
