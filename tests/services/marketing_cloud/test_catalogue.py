from dataclasses import replace

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.practice.marketing_cloud.columns import Column
from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.services.failures import KeyRefused
from tests.support.marketing_cloud import SERVICE, calls, guests, held, make_guests, on_nth, recipe

NEW = recipe(extension="Spring guests").replace(
    "[fields]",
    """new_fields = [
        { name = "Id", length = 20, primary_key = true }, { name = "Town" }, { name = "Seats", type = "Number" }
    ]
    [fields]""",
)


def connect(lab, **changes):
    return lab.context.connect(replace(lab.account(SERVICE), **changes))


def names(choices):
    return [one.name for one in choices]


def test_each_business_unit_sees_its_own_data_extensions(lab):
    second = connect(lab, business_unit=str(lab.server.marketing_cloud.second_unit))
    assert "510004322" in second.test()
    assert names(second.choices("data_extension", Target())) == ["Donors"]
    with pytest.raises(RowliftError, match="no data extension"):
        connect(lab).open(Target(data_extension="donors"))


def test_a_refused_sign_in_explains_that_secrets_expire(lab):
    lab.server.marketing_cloud.secret_expired = True
    with pytest.raises(KeyRefused, match="180 days"):
        connect(lab).test()


def test_a_missing_permission_is_named_and_nothing_is_left_in_doubt(lab):
    cloud = make_guests(lab)
    cloud.scopes = frozenset({"data_extensions_read"})
    assert "Data Extensions Write" in connect(lab).test()
    ended = lab.upload(guests(3), recipe())
    assert "data_extensions_write" in ended.halt.message
    assert ended.totals == {"not_sent": 3}


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://mc1.rest.marketingcloudapis.com/data", True),
        ("http://mc1.rest.marketingcloudapis.com/data", False),
        ("https://marketingcloudapis.com.example.org/", False),
        ("https://notmarketingcloudapis.com/", False),
        ("https://example.org/.marketingcloudapis.com", False),
        ("https://mc1.marketingcloudapis.com@example.org/", False),
    ],
)
def test_which_addresses_are_trusted(lab, url, trusted):
    assert connect(lab).api.trusts(url) is trusted


def test_a_search_shows_folder_key_and_row_count(lab):
    lab.clock.advance(10)
    (found,) = connect(lab).choices("data_extension", Target(), "sign-ups")
    assert (found.id, found.detail) == ("concert-signups", "Concerts · key concert-signups · 8 rows")
    assert names(connect(lab).choices("folder", Target())) == ["Concerts", "Data Extensions"]


@pytest.mark.parametrize("wildcard", [True, False])
def test_an_empty_search_lists_them_all(lab, wildcard):
    cloud = lab.server.marketing_cloud
    cloud.underscore_finds_all, cloud.soap_page_size = wildcard, 20
    for number in range(40):
        cloud.add_data_extension(f"list-{number}", [Column("Id")])
    lab.clock.advance(10)
    connector = connect(lab)
    lab.server.interfere = on_nth("POST", "Service.asmx", 1, cloud.expire_tokens)
    assert len(connector.choices("data_extension", Target())) == 43


def test_a_data_extension_is_found_by_key_then_id_or_name(lab):
    cloud = lab.server.marketing_cloud
    by_name = cloud.add_data_extension("a/b c", [Column("A")], "Guests")
    by_key = cloud.add_data_extension("Members", [Column("B")], "Something else")
    cloud.add_data_extension("third", [Column("C")], "Members")
    for wanted, table in [("Members", by_key), ("guests ", by_name), ("a/b c", by_name), (by_name.id, by_name)]:
        assert connect(lab).open(Target(data_extension=wanted)).pinned.data_extension == table.id


def test_a_name_that_fits_several_or_none_is_an_error(lab):
    for key in ("one", "two"):
        lab.server.marketing_cloud.add_data_extension(key, [Column("Id")], "Twins")
    with pytest.raises(RowliftError, match=r"More than one.*one.*two"):
        connect(lab).open(Target(data_extension="Twins"))
    with pytest.raises(RowliftError, match='Did you mean "Door scans"'):
        connect(lab).open(Target(data_extension="Door scanz"))


def test_a_missing_data_extension_is_created_by_the_upload_and_only_once(lab):
    cloud = lab.server.marketing_cloud
    run = lab.start(guests(3), NEW)
    assert not lab.server.calls.writes()
    assert lab.finish(run).totals == {"uploaded": 3}
    assert cloud.data_extension("Spring guests").folder.name == "Data Extensions"
    assert lab.upload(guests(4), NEW).totals == {"unchanged": 3, "uploaded": 1}
    assert held(cloud, "Spring guests") == guests(4)
    assert len(calls(lab, "POST", "/customobjects")) == 1


@pytest.mark.parametrize("after", [False, True])
def test_a_lost_reply_does_not_create_it_twice(lab, after):
    cloud = lab.server.marketing_cloud
    lab.server.interfere = on_nth("POST", "/customobjects", 1, lambda: Fault(FaultKind.RESET, after))
    assert lab.upload(guests(3), NEW.replace("new_fields", 'folder = "Concerts"\nnew_fields')).totals == {"uploaded": 3}
    assert [one.folder.name for one in cloud.tables if one.name == "Spring guests"] == ["Concerts"]


def test_an_upload_continues_into_the_data_extension_that_it_created(lab):
    run = lab.start(guests(3), NEW)
    lab.server.after = on_nth("POST", "/customobjects", 1, run.engine.stop)
    assert lab.finish(run).totals == {"not_sent": 3}
    assert lab.resume().totals == {"uploaded": 3}
    assert held(lab.server.marketing_cloud, "Spring guests") == guests(3)
