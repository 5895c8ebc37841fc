"""Where candidates come from. Each module is one source, and has any of these generators:

superclasses(subjects)           `Triples` for X ⊑ ?
entailed_superclasses(subjects)  more of them, for training and evaluation, where an answer may follow already
relations(subjects)              `Triples` for X ⊑ ∃?.?
subclasses(questions)            arrays (question, concept) for ? ⊑ Y and ? ⊑ ∃r.Y

A source may repeat a candidate, or propose an unusable one: `shortlist` sorts that out. Saved models name
their sources, so what a source proposes must not change. Give a changed one a new name.
"""
