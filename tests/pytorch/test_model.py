import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.func import functional_call
from torch.utils.data import DataLoader, Subset, TensorDataset

import thalweg
from thalweg import InputError, from_torch

pytestmark = pytest.mark.needs("torch")


def data(rows=11, dtype=torch.float64):
    return torch.randn(rows, 4, dtype=dtype), torch.arange(rows) % 3


def mlp(*between):
    return nn.Sequential(nn.Linear(4, 4), *between, nn.Tanh(), nn.Linear(4, 3)).double()


def tied():
    model = mlp(nn.Tanh(), nn.Linear(4, 4))
    model[2].weight = model[0].weight
    return model


def frozen():
    model = mlp()
    model[0].bias.requires_grad_(False)
    model.unused = nn.Parameter(torch.ones(2).double())
    return model


def hooked():
    model = mlp()
    model[1].register_forward_hook(lambda layer, given, made: 2 * made)
    return model


class Sequence(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer, self.out = layer, nn.Linear(2, 3)

    def forward(self, x):
        made = self.layer(x.reshape(-1, 2, 2))
        return self.out((made[0] if isinstance(made, tuple) else made)[:, -1])


MODELS = {
    "plain": mlp,
    "tied": tied,
    "frozen": frozen,
    "no bias": lambda: nn.Sequential(nn.Linear(4, 2, bias=False), nn.GELU(), nn.Linear(2, 3, bias=False), nn.ReLU()),
    "hooked": hooked,
    "linear": lambda: nn.Linear(4, 3),
    "in place": lambda: mlp(nn.ELU(inplace=True)),
    "dropout and batch norm": lambda: mlp(nn.BatchNorm1d(4), nn.Dropout(0.5)),
    "convolution": lambda: nn.Sequential(nn.Unflatten(1, (1, 4)), nn.Conv1d(1, 1, 2), nn.Flatten(), nn.Softplus()),
    "lstm": lambda: Sequence(nn.LSTM(2, 2, batch_first=True)),
    "attention": lambda: Sequence(nn.TransformerEncoderLayer(2, 1, 2, batch_first=True, norm_first=True)),
}
LOSSES = {
    "mean": nn.CrossEntropyLoss(),
    "sum": nn.CrossEntropyLoss(reduction="sum"),
    "weighted": nn.CrossEntropyLoss(torch.tensor([1.0, 5, 2]).double(), ignore_index=2),
    "own": lambda z, y: (z[:, 0] - y).cosh().sum(),
}


def references(model, loss, x, y, p):
    """f, g, H and G from whole Jacobians."""
    model = copy.deepcopy(model).eval()
    named = {name: each for name, each in model.named_parameters() if each.requires_grad}

    def outputs(p):
        parts = p.split([each.numel() for each in named.values()])
        return functional_call(
            model, {name: part.view_as(named[name]) for name, part in zip(named, parts, strict=True)}, x
        )

    jacobian, hessian, p = torch.autograd.functional.jacobian, torch.autograd.functional.hessian, torch.tensor(p)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        z, J = outputs(p), jacobian(outputs, p).reshape(-1, len(p))
        G = J.T @ hessian(lambda z: loss(z, y), z).reshape(len(J), -1) @ J
        H = hessian(lambda p: loss(outputs(p), y), p)
    return loss(z, y).item(), J.T @ jacobian(lambda z: loss(z, y), z).ravel(), H, G


@pytest.mark.parametrize(
    ("model", "loss", "rows_per_pass"),
    [(each, "mean", None) for each in MODELS] + [("plain", each, 2) for each in LOSSES],
)
def test_derivatives_and_landscapes_are_exact(model, loss, rows_per_pass):
    model, loss, (x, y) = MODELS[model]().double(), LOSSES[loss], data()
    f = from_torch(model, loss, (x, y), rows_per_pass=rows_per_pass)
    move, d, other = np.random.default_rng(0).normal(0, 0.3, (3, len(f.start)))
    value, g, H, G = references(model, loss, x, y, p := f.start + move)
    assert f.value(p) == pytest.approx(value, rel=1e-12)
    assert_allclose(f.gradient(p), g, atol=1e-12)
    for multiply, matrix in ((f.multiplier(p), H), (f.gauss_newton(p), G)):
        for each in (d, other):
            assert_allclose(multiply(each), matrix.numpy() @ each, atol=1e-11)
            f.gradient(f.start)
    places, basis = np.array([[0, 0], [1, -0.5], [0.3, 2]]), np.array([d, other])
    assert_allclose(f.on_plane(p, basis)(places), f.values(p + places @ basis), rtol=1e-11)


@pytest.mark.parametrize(("width", "rows", "count"), [(8, 100, 400), (160, 200, 5)])
@pytest.mark.parametrize(
    "loss", [nn.MSELoss(), lambda z, y: (z - y).abs().mean() if z.sum() > 0 else z.square().mean()]
)
def test_a_landscape_in_float32_is_right_to_its_precision(width, rows, count, loss):
    """In several blocks of points, with large products, with tiny activations, and with a loss that branches."""
    model = nn.Sequential(nn.Linear(4, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 4))
    f = from_torch(model, loss, (torch.randn(rows, 4), 1e-6 * torch.randn(rows, 4)))
    random = np.random.default_rng(0)
    basis, places = random.normal(0, 0.1, (2, len(f.start))), random.normal(size=(count, 2))
    for size in (1, 1e-5):
        p, axes = size * f.start, size * basis
        assert_allclose(f.on_plane(p, axes)(places), f.values(p + places @ axes), rtol=1e-5)


def test_log_softmax_with_nll_has_the_curvature_of_cross_entropy():
    model, rows = mlp(), data()
    f = from_torch(nn.Sequential(model, nn.LogSoftmax(1)), nn.NLLLoss(), rows)
    same = from_torch(model, nn.CrossEntropyLoss(), rows)
    assert_allclose(f.gauss_newton(f.start)(f.start), same.gauss_newton(f.start)(f.start), atol=1e-14)


def test_the_diagonal_is_near_that_of_g():
    model, (x, y) = mlp(), data(40)
    f = from_torch(model, LOSSES["mean"], (x, y))
    ratios = f.gauss_newton_diagonal(f.start) / references(model, LOSSES["mean"], x, y, f.start)[3].diag().numpy()
    assert ratios.min() > 0.1 and ratios.max() < 4


@pytest.mark.parametrize("loss", ["mean", "sum"])
def test_mini_batches_average_to_the_whole(loss):
    f = from_torch(mlp(), LOSSES[loss], data(12))
    assert_allclose(np.mean([f.subset(rows).value(f.start) for rows in np.arange(12).reshape(3, 4)]), f.value(f.start))


def test_a_data_set_or_a_loader_gives_all_its_rows_and_everything_is_left_as_it_was():
    model, rows = MODELS["dropout and batch norm"](), data()
    model[0].weight.grad = torch.ones(4, 4).double()
    before, random = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    whole = TensorDataset(*rows)
    kinds = rows, whole, Subset(whole, range(11)), DataLoader(whole, 4, shuffle=True, drop_last=True)
    results = [thalweg.run(from_torch(model, LOSSES["mean"], each), max_steps=2) for each in kinds]
    assert len({tuple(run.values[-1] for run in result.runs) for result in results}) == 1
    assert "Dropout is off" in results[0].notes[0] and "BatchNorm1d" in results[0].notes[1]
    assert model.training and all(torch.equal(before[name], each) for name, each in model.state_dict().items())
    assert (model[0].weight.grad == 1).all() and model[0].bias.grad is None
    assert torch.equal(random, torch.get_rng_state())


def test_a_result_is_loaded_back():
    model, (x, y) = frozen(), data()
    problem = from_torch(model, LOSSES["mean"], (x, y))
    (run,) = thalweg.run(problem, methods="lbfgs", max_steps=5).runs
    assert problem.load(run) is model
    assert LOSSES["mean"](model(x), y).item() == pytest.approx(run.values[-1], rel=1e-14)
    assert problem.value(problem.start) == run.values[0]
    with pytest.raises(InputError, match="no parameter"):
        problem.load(run, nn.Linear(2, 2))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_hessian_free_learns_two_spirals_in_either_precision(dtype):
    examples = thalweg.Scene(problem={"kind": "classifier"}, methods=[]).objective.examples
    model = nn.Sequential(nn.Linear(2, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 2)).to(dtype)
    problem = from_torch(model, nn.CrossEntropyLoss(), (examples.standardised(examples.points), examples.labels))
    assert thalweg.run(problem, methods="hessian_free", max_steps=50).runs[0].values[-1] < 1e-3


class AlwaysDrops(nn.Module):
    def forward(self, x):
        return nn.functional.dropout(x)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (lambda: {"model": mlp(AlwaysDrops())}, "dropout"),
        (lambda: {"model": mlp(nn.BatchNorm1d(4, track_running_stats=False))}, "BatchNorm1d “1”"),
        (lambda: {"model": mlp().requires_grad_(False)}, "require gradients"),
        (lambda: {"model": nn.LazyLinear(3)}, "lazy"),
        (lambda: {"model": nn.GRU(4, 3)}, "one tensor"),
        (lambda: {"loss": nn.CrossEntropyLoss}, "function of outputs"),
        (lambda: {"loss": nn.CrossEntropyLoss(reduction="none")}, "one number"),
        (lambda: {"loss": lambda z, y: z.sum() + mlp()[0].weight.norm()}, "reads the model's"),
        (lambda: {"loss": lambda z, y: z.max(), "rows_per_pass": 4}, "several passes"),
        (lambda: {"data": data()[0]}, "inputs, targets"),
        (lambda: {"data": (data()[0], data(5)[1])}, "11, 5"),
    ],
)
def test_what_cannot_work_is_refused_by_name(changes, words):
    with pytest.raises(InputError, match=words):
        from_torch(**{"model": mlp(), "loss": LOSSES["mean"], "data": data()} | changes())


def test_tiny_targets_are_not_called_fitted_while_the_error_is_larger_than_they_are():
    torch.manual_seed(0)
    x = torch.linspace(-2, 2, 60)[:, None]
    y = 1e-6 * x.sin()
    problem = from_torch(nn.Sequential(nn.Linear(1, 8), nn.Tanh(), nn.Linear(8, 1)), nn.MSELoss(), (x, y))
    result = thalweg.run(problem, methods="hessian_free", max_steps=40)
    (trained,) = result.runs
    assert trained.values[-1] < 1e-9 * trained.values[0] and "Fitted" not in trained.verdict.message
    assert result.scene.view.panels == ("map", "convergence")
