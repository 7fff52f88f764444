"""Cutting files, and accounting for every row of an import."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowlift_core.practice.marketo.envelope import failure
from rowlift_core.practice.marketo.fields import Field
from rowlift_core.services.marketo import files
from tests.support.marketo import IMPORT, SYNC, held_once, members, people, recipe, rewrite, writes

BAD = (1, 4)
CELLS = st.none() | st.text(st.sampled_from('ab é,"\t\n\r'), min_size=1, max_size=6)


@pytest.fixture
def marketo(lab):
    return lab.server.marketo


def start_with_bad_rows(lab, advanced="", target=""):
    """Two rows that only Marketo can fault, as their field changes type after Review."""
    rows = [row | {"title": "high" if n in BAD else "7"} for n, row in enumerate(people(6))]
    run = lab.start(rows, recipe("email", "lastName", "title", advanced=advanced, target=target))
    lab.server.marketo.add_field(Field("title", "Job Title", "integer"))
    return run, [row for n, row in enumerate(rows) if n not in BAD]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=20), st.sampled_from(",\t"), st.integers(1, 200))
def test_files_hold_every_row_once_and_fit_the_limit(cells, separator, limit):
    rows = [[f"key{n}", *pair] for n, pair in enumerate(cells)]
    table = pa.table({name: pa.array([row[n] for row in rows], pa.string()) for n, name in enumerate("abc")})
    read = []
    for places in files.cut(files.row_bytes(table), limit, lanes=2):
        content = files.write(table.take(places), separator)
        assert len(content) - len("a,b,c\n") <= limit or len(places) == 1
        read += list(csv.reader(io.StringIO(content.decode(), newline=""), delimiter=separator))[1:]
    assert read == [[cell or "" for cell in row] for row in rows]


def test_both_lanes_get_the_same_number_of_rows():
    pieces = files.cut(np.random.default_rng(1).integers(100, 150, 600_000), files.FILE_BYTES, lanes=2)
    assert [len(piece) for piece in pieces] == [60_000] * 10


@pytest.mark.parametrize(
    ("report", "traced"),
    [
        (b"\xef\xbb\xbfEmail,name,city,Reason\r\nB@X.ORG,Bo,Ames,Bad\r\n", {1: "Bad"}),
        (b"email,name,city,Reason\nc@x.org,Ames,Bad\n", {2: "Bad"}),
        (b"name,city,Reason\nBo,Ames,Bad\n", {1: "Bad"}),
        (b"city,Reason\nAmes,Bad\n", {}),
        (b"city,Reason\nAmes,Bad\nAmes,Bad\n", {1: "Bad", 2: "Bad"}),
        (b"name,email,Reason\nb@x.org,Bad\n", {}),
        (b"email,name,city,Reason\na@x.org", {}),
        (b"Reason\nBad\n", {}),
        (b"", {}),
    ],
)
def test_a_report_blames_only_rows_that_it_certainly_means(report, traced):
    sent = pa.table(
        {"email": ["a@x.org", "b@x.org", "c@x.org"], "name": ["Al", "Bo", None], "city": [None, "Ames", "Ames"]}
    )
    assert files.trace(report, ",", sent, ["email"]) == traced


@pytest.mark.parametrize(
    "switches", [{}, {"failures_omit_key": "always"}, {"failures_reordered": True, "empty_report": "404"}]
)
@pytest.mark.parametrize("file_format", ["csv", "tsv"])
def test_failures_come_back_under_their_own_rows(lab, marketo, switches, file_format):
    vars(marketo).update(switches)
    run, good = start_with_bad_rows(lab, f'format = "{file_format}"')
    ended = lab.finish(run)

    assert ended.rows("rejected") == [3, 6]
    assert "Invalid data type in field Job Title" in ended.reasons[3]
    assert held_once(lab, good)
    assert writes(lab) == [IMPORT]


@pytest.mark.parametrize(
    "spoil", [lambda reply: replace(reply, body=b"Reason\nBad\nBad\n"), lambda _: failure(1013, "Gone")]
)
def test_failures_that_cannot_be_placed_are_found_by_reading_back(lab, monkeypatch, spoil):
    rewrite(monkeypatch, lambda request, reply: request.path.endswith("failures.json") and spoil(reply))
    run, good = start_with_bad_rows(lab, target='list = "Newsletter"')
    ended = lab.finish(run)

    assert ended.totals == {"uploaded": 4, "rejected": 2}
    assert "high" in ended.reasons[3]
    assert held_once(lab, good)
    assert members(lab, "Newsletter") >= {row["email"] for row in good}


def test_a_row_that_the_import_silently_drops_is_sent_again_alone(lab, marketo):
    def drop_the_first_row(call):
        for job in marketo.unfinished if call.path == IMPORT else ():
            next(job.rows)

    lab.server.after, lab.server.keep_bodies = drop_the_first_row, True
    assert lab.upload(people(400), recipe("email", "lastName")).totals == {"uploaded": 400}

    assert held_once(lab, people(400))
    assert [len(json.loads(call.body)["input"]) for call in lab.server.calls.writes() if call.path == SYNC] == [1]


def test_warnings_reach_their_rows(lab, marketo):
    def warn(call):
        for job in marketo.unfinished if call.path == IMPORT else ():
            job.warnings.append(["person1@example.com", "Name1", "Invalid email address"])

    lab.server.after = warn
    ended = lab.upload(people(3), recipe("email", "lastName"))

    assert ended.totals == {"uploaded": 3}
    assert [number for number, reason in ended.reasons.items() if reason and "Invalid email" in reason] == [3]


def test_absent_counts_are_taken_from_the_message(lab, monkeypatch):
    def without_counts(request, reply):
        if "/batch/" in request.path and "failures" not in request.path:
            body = json.loads(reply.body)
            body["result"] = [{key: value for key, value in body["result"][0].items() if not key.startswith("numOf")}]
            return replace(reply, body=json.dumps(body).encode())
        return None

    rewrite(monkeypatch, without_counts)
    assert lab.finish(start_with_bad_rows(lab)[0]).rows("rejected") == [3, 6]
    assert writes(lab) == [IMPORT]


@pytest.mark.parametrize("writes_rows", [False, True])
def test_a_failed_import_loses_no_row(lab, marketo, writes_rows):
    marketo.imports_to_fail, marketo.failed_import_writes_rows = 1, writes_rows
    assert lab.upload(people(10), recipe("email", "lastName")).totals == {"uploaded": 10}
    assert held_once(lab, people(10))


@pytest.mark.parametrize("answer", ["1013", "404", "empty"])
def test_the_time_limit_leaves_an_upload_resumable_even_after_its_batch_expires(lab, marketo, answer):
    marketo.pickup_seconds, marketo.unknown_batch = 600, answer
    ended = lab.upload(people(3), recipe("email", "lastName", advanced="time_limit_minutes = 1"))
    assert "time limit" in ended.halt.message
    assert ended.totals == {"unknown": 3}

    lab.clock.advance(8 * 86_400)
    assert lab.resume().totals == {"uploaded": 3}
    assert writes(lab) == [IMPORT]


def test_a_file_that_is_too_large_is_halved(lab, marketo):
    marketo.max_file_bytes = 1500
    assert lab.upload(people(200), recipe("email", "lastName")).totals == {"uploaded": 200}
    assert held_once(lab, people(200))


def test_a_slow_import_is_not_polled_blindly(lab, marketo):
    marketo.rows_per_second = 10
    started = lab.clock.monotonic()
    lab.upload(people(600), recipe("email", "lastName"))

    assert sum("/batch/" in call.path for call in lab.server.calls) <= 15
    assert lab.clock.monotonic() - started < marketo.pickup_seconds + 60 + 1


def test_a_large_import_that_fails_is_imported_again_rather_than_read_back(lab, marketo):
    marketo.imports_to_fail, rows = 1, people(15_300)
    run = lab.start(rows, recipe("email", "lastName", target='list = "Newsletter"'))
    lab.server.calls.clear()

    assert lab.finish(run).totals == {"uploaded": 15_300}
    assert writes(lab) == [IMPORT, IMPORT]
    assert not any(call.path == SYNC for call in lab.server.calls)
    assert held_once(lab, rows)
