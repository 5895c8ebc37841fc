"""Models in several threads, and the process's settings that a library call must leave alone."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import owlembed
from owlembed.embedding.devices import in_parallel
from tests.helpers import ORCHARD, every_form


def threads_of_a_new_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(torch.get_num_threads).result()


def settings():
    seeds = torch.get_rng_state().tolist()
    return torch.get_num_threads(), threads_of_a_new_thread(), gc.isenabled(), seeds


@pytest.mark.parametrize("options", [{}, {"method": "owl2vec-conve", "steps": 2}])
def test_a_call_leaves_the_settings_as_it_found_them(options):
    before, ontology = settings(), every_form()
    owlembed.suggest(ontology, owlembed.train(ontology, dim=16, **options))
    assert settings() == before


def test_workers_share_torchs_threads_and_change_no_other_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        seen = list(in_parallel(lambda _: (torch.get_num_threads(), threads_of_a_new_thread()), range(6)))
        assert seen == [(3, 3)] + [(1, 3)] * 5
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_one_model_answers_in_several_threads_while_others_train(model):
    def answer():
        ontology = owlembed.load(ORCHARD)
        return [
            owlembed.suggest(ontology, model, query=query, top=5) for query in (None, "jam", "'pear tart'")
        ]

    def train():
        return owlembed.train(
            owlembed.load(ORCHARD), dim=32, passes=2, ranker=False
        ).embedding.values.tolist()

    alone = [answer(), train()]
    with ThreadPoolExecutor(6) as pool:
        together = [pool.submit(job) for job in [answer, train] * 3]
        assert [job.result() for job in together] == alone * 3
