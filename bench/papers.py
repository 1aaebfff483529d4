"""Print both papers' tables, ours beside theirs: mean ± standard deviation over seeds.

Without --data or --fetch, the first paper's run on its generated sets and Iris, and the second's on small digits.
"""

import sys
import warnings

import sets
from report import Unavailable, folder, machine, positive, run_parts
from reproduction import data, kim_gao, kim_oommen
from reproduction.published import ACCURACY


def chosen_sets(options):
    found = {}
    for name in options.sets:
        try:
            found[name] = data.load(name, options.data, options.fetch)
        except Unavailable as reason:
            print(f"Left out: {reason}.", file=sys.stderr)
    if not found:
        raise Unavailable("none of the sets is at hand")
    return found


def tables(options):
    return "\n\n".join(kim_oommen.tables(chosen_sets(options), options.seeds)), []


def claim(options):
    variants, by_set = kim_oommen.claim(chosen_sets(options), options.seeds)
    print(f"{variants}\n\nTimes are CPU time on one thread of: {machine()}.", end="\n\n")
    return by_set, []


def images(options):
    """A name for the set, its rows of pixels and their labels."""
    if options.faces:
        from reproduction.faces import load_faces

        try:
            return options.faces.name, *load_faces(options.faces, kim_gao.TRAINING_IMAGES + 1)
        except (OSError, ValueError) as error:
            raise SystemExit(f"--faces: {error}") from error
    if options.data or options.fetch:
        return "ORL" if options.data else "ORL cropped to 64 x 64", *data.load("ORL", options.data, options.fetch)(0)
    return "scikit-learn's digits", *sets.load(None, "tab_digits")


def faces(options):
    return kim_gao.grid(*images(options), options.seeds), []


OPTIONS = {
    "--fetch": {"action": "store_true", "help": "without --data, download the papers' sets through scikit-learn"},
    "--faces": {"type": folder, "help": "a folder with a subfolder of images for each person"},
    "--sets": {"nargs": "+", "choices": list(ACCURACY), "default": list(ACCURACY)},
    "--seeds": {"type": positive, "default": 10},
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", "self.within_class_std_dev_")  # Only matters to shrunken centroids.
    files = ", ".join(f"{name}.npz" for name in data.FILES.values())
    parts = {"tables": tables, "claim": claim, "faces": faces}
    run_parts(__doc__, parts, "papers.md", data=f"a folder of {files}, each with X and y", own_options=OPTIONS)
