"""mOWL's side of the comparisons. It runs in an environment of its own, and prints one JSON line last."""

import json
import sys
import time

import mowl

mowl.init_jvm("8g")

import torch  # noqa: E402
from mowl.datasets import PathDataset  # noqa: E402
from mowl.evaluation import SubsumptionEvaluator  # noqa: E402
from mowl.models import ELBE, BoxSquaredEL, ELEmbeddings  # noqa: E402
from mowl.ontology.normalize import ELNormalizer  # noqa: E402

MODELS = {"elem": ELEmbeddings, "elbe": ELBE, "box2el": BoxSquaredEL}
DIM, BATCH = 200, 512


class AllClasses(PathDataset):
    @property
    def evaluation_classes(self):
        return self.classes, self.classes


def normalize(path):
    return len(ELNormalizer().normalize(PathDataset(path).ontology)["gci0"])


def build(name, dataset, **settings):
    model = MODELS[name](dataset, embed_dim=DIM, batch_size=BATCH, model_filepath="mowl.pt", **settings)
    model.init_module()
    return model, {form: data[:] for form, data in model.training_datasets.items() if len(data)}


def step(model, optimizer, batch):
    """The body of mOWL's own training loop, which always takes all axioms as one batch."""
    loss = model.get_regularization_loss()
    for form, rows in batch.items():
        negatives = model.generate_negatives(form, rows) if form == "gci2" else None
        scores = None if negatives is None else model.module(negatives, form, neg=True)
        loss = loss + model.compute_loss(model.module(rows, form), scores)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def sample(data):
    return {form: rows[torch.randint(len(rows), (min(BATCH, len(rows)),))] for form, rows in data.items()}


def passes(path):
    """Seconds for each axiom, in batches of 512 of each form and in one batch of all."""
    dataset, found = PathDataset(path), {}
    for name in MODELS:
        model, data = build(name, dataset)
        optimizer, found[name] = model.get_optimizer(), []
        for batches in ([sample(data) for _ in range(33)], [data] * 6):
            step(model, optimizer, batches.pop())
            start = time.perf_counter()
            for batch in batches:
                step(model, optimizer, batch)
            found[name].append(
                (time.perf_counter() - start) / sum(len(r) for b in batches for r in b.values())
            )
    return found


def evaluate(train, test):
    dataset = AllClasses(train, testing_path=test)
    model, _ = build("box2el", dataset)
    start = time.perf_counter()
    with torch.no_grad():
        SubsumptionEvaluator(dataset).evaluate(model.module, dataset.testing, [dataset.ontology])
    return time.perf_counter() - start


def train(path, seconds):
    """Box2EL with its authors' settings for GO, until the time is up. The rows are saved for ranking."""
    start, steps = time.perf_counter(), 0
    model, data = build(
        "box2el", PathDataset(path), learning_rate=0.01, margin=0.15, delta=5.5, reg_factor=0.5
    )
    optimizer, module = model.get_optimizer(), model.module
    while time.perf_counter() - start < float(seconds):
        step(model, optimizer, sample(data))
        steps += 1
    parts = "class_center", "bump_classes", "head_center", "tail_center"
    torch.save({name: getattr(module, name).weight.detach() for name in parts}, "rows.pt")
    return {
        "steps": steps,
        "concepts": list(model.class_index_dict),
        "roles": list(model.object_property_index_dict),
    }


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
