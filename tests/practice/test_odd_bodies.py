"""A body with a value of the wrong type is answered, as a real service would, and never drops the call."""

import pytest

ODD_VALUES = [None, "", "x", "²", -1, 1.5, True, [], [[]], ["x"], [{}], {}, {"x": []}]


def spoilt(content):
    """The content with each of its parts replaced in turn by each odd value."""
    yield from ODD_VALUES
    if isinstance(content, dict):
        yield from (content | {key: odd} for key, value in content.items() for odd in spoilt(value))
    elif isinstance(content, list):
        yield from ([odd] for odd in spoilt(content[0]))


def statuses(http, path, body):
    return {http.post(path, json=odd).status_code for odd in spoilt(body)}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("leads.json", {"action": "updateOnly", "lookupField": "id", "input": [{"id": 1001, "renewalDate": ""}]}),
        ("lists/{list}/leads.json", {"input": [{"id": 1001}]}),
        ("programs/{program}/members/status.json", {"statusName": "Invited", "input": [{"leadId": 1001}]}),
        ("customobjects/ticket_c.json?_method=GET", {"filterType": "idField", "fields": ["seat"], "input": [{}]}),
    ],
)
def test_marketo(marketo, http, path, body):
    marketo.calls_per_window = None
    path = path.format(list=min(marketo.lists), program=min(marketo.programs))
    assert statuses(http, f"/rest/v1/{path}", body) == {200}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("data/v1/async/dataextensions/key:seat-bookings/rows", {"items": [{"Seat": "1", "Price": "1"}]}),
        (
            "hub/v1/dataevents/key:concert-signups/rowset",
            [{"keys": {"SubscriberKey": "00101"}, "values": {"Tickets": 1}}],
        ),
        (
            "data/v1/bulk/ingest",
            {"destinationCustomerKey": "door-scans", "updateType": "Overwrite", "jobExpirationHours": 1},
        ),
    ],
)
def test_marketing_cloud(cloud, http, path, body):
    assert statuses(http, f"/{path}", body) in ({200, 400}, {202, 400})


def test_action_builder(builder, http):
    person = {
        "given_name": "Ines",
        "identifiers": ["dwid:1"],
        "birthdate": {"year": 1984, "month": 7, "day": 19},
        "phone_numbers": [{"number": "13125550147"}],
        "postal_addresses": [{"region": "IL", "address_lines": ["18 Alder Row"]}],
    }
    builder.own_phone_refused = False
    tags = [{"action_builder:section": "Job", "action_builder:field": "Rota", "name": "Day shift"}]
    body = {"person": person, "add_connections": [{"person_id": "x", "add_tags": tags}]}
    assert statuses(http, "/people", body) == {200, 400, 422, 500}
