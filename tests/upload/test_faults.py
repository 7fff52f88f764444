"""Three hundred seeded schedules of faults, stops and crashes for each service."""

from collections import Counter

import pytest

from rowlift_core.upload.journal import Journal
from tests.support.schedules import PEOPLE, play
from tests.support.sites import SITES

_BLOCK = 50


@pytest.mark.parametrize("start", range(0, 300, _BLOCK))
@pytest.mark.parametrize("service", SITES)
def test_no_schedule_duplicates_or_misreports_a_row(lab, monkeypatch, service, start):
    totals, struck = Counter(), Counter()
    for seed in range(start, start + _BLOCK):
        ended, strikes = play(lab, service, seed, monkeypatch)
        totals.update(ended.totals)
        struck.update(strikes)
    assert totals["uploaded"] >= 0.97 * _BLOCK * PEOPLE, totals
    assert {after for _, write, after in struck if write} == {False, True}
    assert struck["crash", True, True]


@pytest.mark.parametrize("service", SITES)
def test_the_schedules_fail_without_the_in_flight_record(lab, monkeypatch, service):
    monkeypatch.setattr(Journal, "mark_in_flight", lambda *_: None)
    with pytest.raises(AssertionError, match=r"and held|duplicated"):
        [play(lab, service, seed, monkeypatch) for seed in range(300)]
