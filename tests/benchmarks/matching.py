"""How well and how fast columns are matched: python -m tests.benchmarks.matching [--list] [LAYOUTS.json ...]"""

import argparse
import itertools
import subprocess
import sys
import time
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.suggesting.suggest import suggest
from tests.mapping.suggesting.accounts import MARKETO, tag
from tests.mapping.suggesting.exports import CELLS, SHARED_LAYOUTS, applied, score, table

_OWNERS = "Billing Partner Event Renewal Trial Webinar Support Original Latest Parent Order Survey Store Sales"
_THINGS = "City Email Phone Date Score Status Name Owner Source Country Notes Type Amount Region"


def exact_name(cells, fields):
    """Salesforce Data Loader's rule: the field's name or label, ignoring case."""
    names = {name.casefold(): field.name for field in fields for name in (field.name, field.label)}
    return [(header, names[header.casefold()]) for header in cells.column_names if header.casefold() in names]


def near_name(cells, fields):
    """react-spreadsheet-import's rule: the nearest field name within two edits, and its nearest column."""
    claims = {}
    for header in cells.column_names:
        distance, name = min((Levenshtein.distance(header, field.name), field.name) for field in fields)
        if distance <= 2:
            claims[name] = min(claims.get(name, (3, "")), (distance, header))
    return [(header, name) for name, (_, header) in claims.items()]


def print_accuracy(path, *, list_faults):
    matchers = {"Rowlift": applied, "Exact name or label": exact_name, "Edit distance up to 2": near_name}
    scores = {name: score(path, matcher) for name, matcher in matchers.items()}
    ours = scores["Rowlift"]
    print(f"{path.name}: {ours.columns} columns, {ours.with_field} with a field")
    for name, each in scores.items():
        print(f"  {name:24}{each.found_share:7.1%} get their field {each.wrong_share:7.2%} get a wrong one")
    if list_faults:
        print(*(f"    {fault}" for fault in ours.missed + ours.wrong), sep="\n")


def print_time():
    """Run in a new process, so that nothing has been loaded before."""
    imports = time.process_time()
    labels = [" ".join(words) for words in itertools.product(["", *"ABCD"], _OWNERS.split(), _THINGS.split())]
    fields = [*MARKETO, *(tag("Survey", f"Question {n}", f"Often {n}", f"Never {n}") for n in range(100))]
    fields += [Field(name=f"{label.replace(' ', '')}__c", label=label.strip()) for label in labels]
    kinds = {kind.replace("_", " "): kind for kind in CELLS} | {"Region": "word", "Title": "salutation"}
    kinds |= dict(zip((label.upper() for label in labels[::7]), itertools.cycle(CELLS), strict=False))
    cells = table(dict(itertools.islice(kinds.items(), 100)), rows=1000)
    times = []
    for _ in range(2):
        start = time.process_time()
        suggest(cells, fields[:1000])
        times.append(time.process_time() - start)
    print(f"{cells.num_columns} columns against {len(fields[:1000]):,} fields, in processor time:")
    print(f"  {imports:.2f} s to start and import, {times[0]:.2f} s for the first call, {times[1]:.2f} s for the next")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="*", type=Path, help="further files of labelled layouts")
    parser.add_argument("--list", action="store_true", help="name each column that was missed or wrong")
    options = parser.parse_args()
    if not SHARED_LAYOUTS.exists():
        print(f"{SHARED_LAYOUTS} is absent.")
    for path in [SHARED_LAYOUTS] * SHARED_LAYOUTS.exists() + options.layouts:
        print_accuracy(path, list_faults=options.list)
    sys.stdout.flush()
    timing = "from tests.benchmarks.matching import print_time; print_time()"
    subprocess.run([sys.executable, "-c", timing], cwd=Path(__file__).parents[2], check=True)


if __name__ == "__main__":
    main()
