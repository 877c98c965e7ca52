"""The torchmetrics Metrics, against that library's own and across two processes."""

import copy
import multiprocessing
import os
import sys

import numpy as np
import pytest

import maskgauge as mg
from label_images import classes

torch = pytest.importorskip("torch")
torchmetrics = pytest.importorskip("torchmetrics")

from maskgauge.torch import ConfusionMetric, FamilyMetric  # noqa: E402


def batch(seed, size=3):
    """Logits of four classes, and a target with some void."""
    rng = np.random.default_rng(seed)
    target, labels = torch.tensor(np.stack([classes(rng, range(4)) for _ in range(size)], 1))
    target[:, :3] = 255
    noise = torch.tensor(rng.normal(0, 0.2, (size, 4, 40, 70)))
    return torch.nn.functional.one_hot(labels, 4).movedim(-1, 1) + noise, target


def numbers(figures):
    return {name: value.item() for name, value in figures.items()}


def scored(seeds):
    confusion = mg.Confusion(4, ignore=255)
    scorer = mg.LabelScorer(["overlap", "surface"], ignore=255)
    for logits, target in map(batch, seeds):
        confusion.update(target, logits.argmax(1))
        for masks in zip(target, logits.argmax(1), strict=True):
            scorer.update(*masks)
            scorer.end_sequence()
    return {**confusion.summary(), **scorer.summary()}


def metrics():
    families = FamilyMetric(["overlap", "surface"], labels="all", ignore=255)
    return torchmetrics.MetricCollection([ConfusionMetric(4, ignore=255), families])


def test_the_matrix_and_its_means_are_those_of_torchmetrics():
    kit = torchmetrics.classification
    theirs = {
        "matrix": kit.MulticlassConfusionMatrix(4, ignore_index=255),
        "miou": kit.MulticlassJaccardIndex(4, ignore_index=255),
        "mean_dice": kit.MulticlassF1Score(4, ignore_index=255),
        "mean_accuracy": kit.MulticlassAccuracy(4, ignore_index=255),
        "pixel_accuracy": kit.MulticlassAccuracy(4, average="micro", ignore_index=255),
        "fwiou": kit.MulticlassJaccardIndex(4, average="weighted", ignore_index=255),
    }
    ours = ConfusionMetric(4, ignore=255)
    for seed in range(3):
        logits, target = batch(seed)
        for metric in theirs.values():
            metric.update(logits, target)
        given = [logits.requires_grad_(), logits.argmax(1), logits.softmax(1)][seed]
        ours.update(given, target[:, None] if seed else target)
    assert ours.confusion().matrix.tolist() == theirs.pop("matrix").compute().tolist()
    expected = {name: metric.compute().item() for name, metric in theirs.items()}
    assert numbers(ours.compute()) == pytest.approx(expected, 1e-6)


def test_a_call_gives_the_batch_and_keeps_the_whole():
    collection = metrics()
    collection(*batch(0))
    collection = copy.deepcopy(collection)
    assert numbers(collection(*batch(1))) == pytest.approx(scored([1]))
    assert numbers(collection.compute()) == pytest.approx(scored([0, 1]))
    collection.reset()
    collection.update(*batch(2))
    assert numbers(collection.compute()) == pytest.approx(scored([2]))


@pytest.mark.parametrize("make", [FamilyMetric, lambda **options: ConfusionMetric(2, **options)])
def test_one_channel_is_cut_where_its_meaning_is_clear(make):
    target, logits = torch.tensor([[[1, 1, 0, 0]]]), torch.tensor([[[[0.25, -1, -2, -3]]]])
    expected = numbers(make()(logits[0] > 0, target))
    assert numbers(make()(logits.bfloat16(), target)) == expected
    with pytest.raises(mg.InputError, match="probabilities or logits") as caught:
        make().update(logits.sigmoid(), target)
    assert numbers(make(**caught.value.remedies[0].keywords)(logits.sigmoid(), target)) == expected


def test_swapped_arguments_and_wrong_channels_are_refused():
    logits, target = batch(0)
    with pytest.raises(mg.PairingError, match=r"give \(preds, target\)"):
        ConfusionMetric(4).update(target, logits)
    with pytest.raises(mg.PairingError, match="4 channels for 5 classes"):
        ConfusionMetric(5).update(logits, target)


def test_soft_families_are_not_scored_on_labels():
    with pytest.raises(mg.OptionError, match="update_batch"):
        FamilyMetric("saliency")


def run_rank(rank, store):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    torch.distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    uneven, idle = metrics(), metrics()
    for seed in [[0], [1, 2]][rank]:
        uneven.update(*batch(seed))
    if rank == 0:
        idle.update(*batch(3))
    figures = numbers(uneven.compute()), numbers(idle.compute())
    torch.distributed.destroy_process_group()
    return figures


@pytest.mark.skipif(sys.platform != "linux", reason="forks, so that torch is imported only once")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_two_ranks_give_the_scores_of_all_their_batches(tmp_path):
    ranks = [(rank, (tmp_path / "store").as_uri()) for rank in range(2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        outputs = pool.starmap_async(run_rank, ranks, chunksize=1).get(timeout=120)
    for uneven, idle in outputs:
        assert uneven == pytest.approx(scored([0, 1, 2]))
        assert idle == pytest.approx(scored([3]))
