"""What sort of thing the subject is."""

import numpy as np

from owlembed.ranking.features import Features
from owlembed.ranking.subjects import SUBJECT_FORMS, Subjects
from owlembed.ranking.triples import Triples


def features(subjects: Subjects, triples: Triples) -> Features:
    for form in SUBJECT_FORMS:
        yield f"form {form}", np.full(len(triples.roles), form == subjects.form)
    yield "form new", np.zeros(len(triples.roles))  # the rankers in models of formats 1 to 3 read it
