"""Notes with an entry of every kind, in the furnished laboratory."""

from dataclasses import replace

from PIL import Image

from engine.domain.notes import Example, Feature, Observation, Similarity, Typicality
from engine.domain.populations import Selection
from tests.support.laboratory import agree

VIEW = "The voices are alike in every feature that could be compared."


def take_notes(workspace, voice, suspect, folder):
    notes = workspace.notes.begin(voice.id, suspect.id)
    originals = (exhibit.facts.sha256 for exhibit, _ in workspace.notes.voices(notes.id).all)
    examples = tuple(Example(original, 1, 2.5, "the morning") for original in originals)
    heard = "Creaky at the ends of phrases.", "The same, and breathy."
    observation = Observation(Feature.VOICE_QUALITY, *heard, Similarity.SIMILAR, Typicality.COMMON, examples)
    workspace.notes.observe(notes.id, observation)
    workspace.notes.measure(notes.id, Selection("Readers"))
    workspace.notes.align(notes.id, *examples)
    Image.radial_gradient("L").save(folder / "vowels.png")
    workspace.notes.attach(notes.id, folder / "vowels.png", "Vowel plot")
    workspace.notes.conclude(notes.id, VIEW)
    return workspace.notes.get(notes.id)


def revise(workspace, draft, **fields):
    """Changes a draft's particulars, and affirms it again."""
    workspace.drafts.save(draft.id, replace(workspace.drafts.get(draft.id).particulars, **fields))
    workspace.drafts.affirm(draft.id, list(workspace.drafts.template(draft.id).declarations))
    agree(workspace, draft)
