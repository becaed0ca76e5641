from functools import partial

import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn, optim

import thalweg
from thalweg.editing.catalogue import catalogue
from thalweg.runs.result import to_json
from thalweg.scene.link import read_link, write_link

pytestmark = pytest.mark.needs("torch")


def trained(optimiser, method, dtype):
    """Our run of five steps, and the end of PyTorch's own loop."""
    model = nn.Sequential(nn.Linear(3, 4, bias=False), nn.Tanh(), nn.Linear(4, 2, bias=False)).to(dtype)
    loss, x, y = nn.MSELoss(), torch.randn(20, 3, dtype=dtype), torch.randn(20, 2, dtype=dtype)
    (run,) = thalweg.run(thalweg.from_torch(model, loss, (x, y)), methods=method, max_steps=5).runs
    theirs = optimiser(model.parameters())

    def closure():
        theirs.zero_grad()
        (value := loss(model(x), y)).backward()
        return value.detach()

    for _ in range(5):
        theirs.step(closure)
    return run.final, nn.utils.parameters_to_vector(model.parameters()).tolist()


@pytest.mark.parametrize(
    "optimiser",
    [
        optim.Adam,
        optim.Adafactor,
        optim.Muon,
        partial(optim.SGD, lr=0.1, momentum=0.9, nesterov=True),
        partial(optim.AdamW, lr=0.1, betas=(0.5, 0.9)),
        partial(optim.LBFGS, max_iter=3, line_search_fn="strong_wolfe"),
    ],
)
def test_an_optimiser_takes_its_own_steps_to_the_last_bit(optimiser):
    ours, theirs = trained(optimiser, optimiser, torch.float32)
    assert ours.tolist() == theirs


@pytest.mark.parametrize(
    ("method", "optimiser"),
    [
        ("gd:rate=0.1", partial(optim.SGD, lr=0.1)),
        ("adam:rate=0.1,weight_decay=0.2", partial(optim.AdamW, lr=0.1, weight_decay=0.2)),
        ("momentum:rate=0.1", partial(optim.SGD, lr=0.1, momentum=0.9)),
        ("rmsprop:rate=0.01", optim.RMSprop),
        ("adagrad:rate=0.01", optim.Adagrad),
    ],
)
def test_our_methods_take_the_steps_of_pytorch(method, optimiser):
    assert_allclose(*trained(optimiser, method, torch.float64), rtol=1e-11)


def test_optimisers_run_on_formulas_and_survive_in_links():
    methods = [partial(optim.Adam, lr=0.1), partial(optim.Adam, lr=0.1, betas=(0.5, 0.9)), optim.Adam, optim.LBFGS]
    result = thalweg.run("x^2+10y^2", (3, 1), methods, max_steps=9)
    assert [run.method.method for run in result.runs] == ["torch_adam", "torch_adam_2", "torch_adam", "torch_lbfgs"]
    assert len({run.values[-1] for run in result.runs}) == 4
    assert to_json(thalweg.run(read_link(write_link(result.scene)))) == to_json(result)
    assert "lr" in next(each for each in catalogue().methods if each.name == "torch_adam").options


def test_an_optimiser_takes_the_same_batches_as_sgd():
    methods = [{"method": partial(optim.SGD, lr=0.1), "batch_size": 8}, "sgd:rate=0.1,batch_size=8"]
    scene = {"problem": {"kind": "classifier", "width": 3, "precision": "float64"}}
    theirs, ours = thalweg.run(scene, methods=methods, max_steps=5).runs
    assert_allclose([*theirs.final, *theirs.epochs], [*ours.final, *ours.epochs], rtol=1e-12)


@pytest.mark.parametrize(
    ("method", "words"),
    [
        (partial(optim.SGD, lr=-1), "Invalid learning rate"),
        (partial(optim.SGD, rate=1), "rate"),
        (optim.SGD([torch.ones(1)]), "class with no parameters"),
    ],
)
def test_a_bad_optimiser_is_refused(method, words):
    with pytest.raises(thalweg.InputError, match=words):
        thalweg.run("x^2", 1, method)
