"""Trains every method, compares them on the same trials, and rewrites the manual's table and the classroom's scores.

    python -m tests.benchmarks.methods

The network and the i-vector extractor are `builtin`'s own. Systems that are already in the models folder are kept, so
it goes on after an interruption; remove them after a change to a method or to `builtin`.
"""

import argparse
import re
import tempfile
from pathlib import Path

from tabulate import tabulate

from engine.domain.progress import silent
from engine.methods.blueprints import METHODS, Parts, Trainer, fuse_systems, train_system
from engine.methods.comparison import compare_systems, comparison_table
from engine.methods.method_scores import SHIPPED, load_method_scores, save_method_scores
from engine.runtime.folders import RESOURCES, models_folder
from engine.systems.catalogue import BUILTIN, installed_systems, load_system, own_system_folder
from engine.systems.extractor_files import ExtractorFile
from engine.systems.recipe import build_system, usable_corpus
from engine.systems.storage import read_stored
from engine.systems.views import ViewMaker, simulator_for
from tests.benchmarks.common import MANIFEST

PAGE = RESOURCES.parent / "docs/accuracy.md"
CLASSIC = ("spectrum", "vq", "gmm", "svm")
FUSED = ("network", "ivector", "svm")


def train_classic(names):
    """As `system train` does, except that the calls are simulated once for all of them."""
    corpus, work = usable_corpus(MANIFEST), models_folder() / "work"
    trainer = Trainer(corpus, simulator_for(corpus.train), Parts(), silent)
    blueprints = {name: METHODS[name][0](trainer) for name in names}

    def together(chosen):
        return ViewMaker(ExtractorFile.joining("", [one.extractor for one in chosen]), work, silent)

    together(blueprints.values()).validation(corpus, trainer.simulator)
    if fitted := [one for one in blueprints.values() if callable(one.scorer)]:
        together(fitted).training(corpus.train, trainer.simulator)
    for name, blueprint in blueprints.items():
        build_system(own_system_folder(name), blueprint, corpus, trainer.simulator, work, silent)


def builtin_parts(folder):
    for part in read_stored(RESOURCES / BUILTIN).extractor.parts:
        (folder / part.kind).write_bytes(part.data)
    return Parts(**{path.name: path for path in folder.iterdir()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*METHODS, "fused"], help="only these methods")
    names = parser.parse_args().names
    missing = [name for name in names if name not in {card.name for card in installed_systems()}]
    if classic := [name for name in missing if name in CLASSIC]:
        train_classic(classic)
    with tempfile.TemporaryDirectory() as folder:
        parts = builtin_parts(Path(folder))
        for name in missing:
            if name == "fused":
                fuse_systems(name, FUSED, MANIFEST)
            elif name not in CLASSIC:
                train_system(name, MANIFEST, method=name, parts=parts)
    save_method_scores(SHIPPED, compare_systems([load_system(name) for name in names]))
    table = tabulate(comparison_table(load_method_scores()), "firstrow", "github", disable_numparse=True)
    PAGE.write_text(re.sub(r"(?m)^\| System +\| Measure.*\n(\|.*\n)*", table + "\n", PAGE.read_text("utf-8")), "utf-8")
    print(table)


if __name__ == "__main__":
    main()
