import pytest

ROSALIND = "custom_id_1:EMP-0001"
INES = {"given_name": "Ines", "email_addresses": [{"address": "ines@example.org", "address_type": "home"}]}


def tag(section, field, name, **extra):
    own = {"section": section, "field": field, **extra}
    return {"name": name, **{f"action_builder:{key}": value for key, value in own.items()}}


def sign_up(http, person, **rest):
    return http.post("/people", json={"person": person, **rest})


def update(http, person=None, **rest):
    return sign_up(http, {"identifiers": [ROSALIND], **(person or {})}, **rest)


def embedded(reply):
    return next(iter(reply.json().get("_embedded", {"": []}).values()))


def uuid_of(resource):
    return resource["identifiers"][0].removeprefix("action_builder:")


def search(http, text):
    reply = http.get("/people", params={"filter": text})
    return [each.get("given_name") for each in embedded(reply)] if reply.ok else reply.status_code


def test_the_fifth_call_in_a_second_costs_a_minute(builder, http, clock):
    builder.calls_per_window = 4
    for _ in range(8):
        clock.seconds += 0.25
        assert http.get("").ok
    assert http.get("").headers["Retry-After"] == "60"
    clock.seconds += 59
    assert http.get("").status_code == 429
    clock.seconds += 1
    assert http.get("").ok


def test_the_key_and_the_campaigns(server, builder, http):
    kinds = embedded(http.get("/entity_types"))
    assert [(each["singular_name"], each["name_type"]) for each in kinds] == [
        ("Person", "multi"),
        ("Worksite", "single"),
    ]
    assert embedded(http.get("/connection_types"))[0]["connection"] == [{"types": "People"}, {"types": "Worksites"}]
    http.root = f"{server.url}/api/rest/v1"
    assert [each["archived"] for each in embedded(http.get("/campaigns"))] == [False, False, True]
    builder.revoke()
    assert (http.get("/").status_code, http.get("/campaigns").status_code) == (200, 401)


def test_pages_hold_25(builder, http):
    for number in range(20):
        builder.add_entity(given_name=str(number))
    first = http.get("/people?per_page=50")
    second = http.get(first.json()["_links"]["next"]["href"].removeprefix(http.root))
    assert (len(embedded(first)), len(embedded(second)), "next" in second.json()["_links"]) == (25, 4, False)
    nothing = http.get("/people", params={"filter": "email_address eq 'nobody@example.org'"}).json()
    assert (nothing["total_pages"], "_embedded" in nothing) == (0, False)


def test_filters(builder, http, clock):
    builder.add_entity(given_name="Ines", emails=["o'neil@example.org"])
    assert search(http, "email_address eq 'o''neil@example.org'") == ["Ines"]
    assert search(http, "modified_date gt '2027-03-01'") == ["Ines"]
    assert search(http, "phone_number eq '17735550101'") == search(http, f"identifier eq '{ROSALIND}'") == ["Rosalind"]
    assert search(http, "family_name eq 'Achebe'") == 400
    builder.read_delay_seconds = 3
    assert search(http, "modified_date gt '2027-03-01'") == []
    builder.identifier_filter = "refused"
    assert search(http, f"identifier eq '{ROSALIND}'") == 400
    builder.identifier_filter = "ignored"
    assert len(search(http, f"identifier eq '{ROSALIND}'")) == 9


def test_only_identifiers_match(builder, http):
    first, second = sign_up(http, INES).json(), sign_up(http, INES).json()
    assert uuid_of(first) != uuid_of(second)
    assert (first["email_addresses"][0]["address_type"], "phone_numbers" in first) == ("Home", False)
    reply = update(http, {"given_name": "Roz", "identifiers": [ROSALIND, "dwid:7", "badge:7", "custom_id_2:a b"]})
    assert (reply.json()["given_name"], reply.json()["identifiers"][1:]) == ("Rosalind", [ROSALIND, "dwid:7"])
    builder.add_entity(given_name="Omar", identifiers=["dwid:8"], hand_made=True)
    sign_up(http, {"given_name": "Omar", "identifiers": ["dwid:8"]})
    assert len(builder.find("dwid:8")) == 2


def test_only_its_own_id_reaches_across_campaigns(builder, http):
    (winifred,) = builder.people("Lakeshore schools")
    assert http.put(f"/people/{winifred.id}", json={}).json() == {"error": "Entity is not accessible"}
    assert uuid_of(sign_up(http, {"given_name": "W", "identifiers": winifred.identifiers}).json()) != winifred.id
    sign_up(http, {"identifiers": [f"action_builder:{winifred.id}"]})
    assert winifred in builder.people()
    http.delete(f"/people/{winifred.id}")
    assert (winifred in builder.people(), builder.people("Lakeshore schools")) == (False, [winifred])


@pytest.mark.parametrize(
    ("person", "rest", "status"),
    [
        ({"family_name": "Okafor"}, {}, 422),
        ({"action_builder:entity_type": "Worksite", "given_name": "Annex"}, {}, 422),
        (INES | {"postal_addresses": [{"locality": "Joliet", "country": "US"}]}, {}, 422),
        (INES | {"postal_addresses": [{"region": "DC"}]}, {}, 422),
        (INES, {"add_tags": [tag("Nowhere", "Rota", "Day shift")]}, 500),
        (INES, {"add_tags": ["Day shift"]}, 500),
        (INES, {"remove_tags": [tag("Job", "Rota", "Day shift")]}, 500),
    ],
)
def test_a_refusal_creates_nobody(builder, http, person, rest, status):
    before = builder.counts()
    assert (sign_up(http, person, **rest).status_code, builder.counts()) == (status, before)


def test_a_refusal_can_be_made_to_leave_part(builder, http):
    builder.refusal_writes_part = True
    assert sign_up(http, INES, add_tags=[tag("Nowhere", "Rota", "x")]).status_code == 500
    assert builder.entity("Ines").emails == ["ines@example.org"]


def test_contact_details_are_added_beside_the_old(builder, http):
    rosalind = builder.entity(ROSALIND)
    assert update(http, {"phone_numbers": [{"number": "17735550101"}]}).status_code == 422
    address = {"address_lines": ["18 Alder Row", "Apt 3"], "region": "IL"}
    for _ in range(2):
        update(http, {"postal_addresses": [address], "email_addresses": [{"address": rosalind.emails[0]}]})
    http.put(f"/people/{rosalind.id}", json={"phone_numbers": [{"number": "13125550147"}]})
    assert (rosalind.phones, len(rosalind.emails)) == (["17735550101", "13125550147"], 1)
    assert [each["address_lines"] for each in rosalind.postal_addresses] == [["18 Alder Row"]]


def test_null_erases_an_assessment(builder, http):
    key = "action_builder:latest_assessment"
    assert [update(http, {key: level}).json().get(key) for level in (2, 99, None)] == [2, 2, None]


def test_a_custom_entity_in_a_wrapped_reply(builder, http):
    builder.wraps_replies = True
    reply = sign_up(http, {"action_builder:entity_type": "Worksite", "action_builder:name": "Annex"})
    assert uuid_of(reply.json()["person"]) == builder.entity("Annex").id


@pytest.mark.parametrize(
    "item",
    [
        tag("Job", "Rota", "night shift"),
        tag("Job", "Rota", "Swing shift"),
        tag("Job", "Nowhere", "Night shift"),
        tag("Site", "Kind", "Clinic"),
        tag("Job", "Pay", "Hourly pay", number_response="23"),
    ],
)
def test_a_tag_is_dropped_in_silence(builder, http, item):
    before = builder.tags(ROSALIND), builder.entity(ROSALIND).modified
    assert update(http, add_tags=[item]).status_code == 200
    assert (builder.tags(ROSALIND), builder.entity(ROSALIND).modified) == before


def test_single_fields_replace_and_the_rest_pile_up(builder, http):
    items = [
        tag("Job", "Rota", "Swing shift", create_tag=True),
        tag("Job", "Pay", "Hourly pay", number_response=23),
        tag("Job", "Start date", "Hired on", date_response="2021-08-30"),
        tag("Organizing", "Issues", "Safety"),
        tag("Organizing", "Notes", "Conversation", note_response="Keen"),
    ]
    for _ in range(2):
        update(http, add_tags=items)
    listed = embedded(http.get(f"/people/{builder.entity(ROSALIND).id}/taggings"))
    names = ["Safety", "Conversation", "Swing shift", "Hourly pay", "Hired on", "Safety", "Conversation"]
    assert [each["action_builder:name"] for each in listed] == names
    assert (listed[3]["action_builder:number_response"], listed[4]["action_builder:date_response"]) == (
        23,
        "2021-08-30",
    )


def test_removing_taggings_and_tags(builder, http):
    day = f"/tags/{uuid_of(embedded(http.get('/tags', params={'filter': "name eq 'Day shift'"}))[0])}"
    tagging = uuid_of(embedded(http.get(f"{day}/taggings"))[0])
    assert [http.delete(f"{day}/taggings/{tagging}").status_code for _ in range(2)] == [200, 404]
    assert builder.tags(ROSALIND) == []
    assert http.put(day, json={}).status_code == 405
    http.delete(day)
    assert builder.tags("custom_id_1:EMP-0003") == []
    http.post("/tags", json=tag("Job", "Rota", "Day shift"))
    assert builder.tags("custom_id_1:EMP-0003") == [("Job", "Rota", "Day shift", None)]


def test_a_universal_tagging_cannot_be_removed(builder, http):
    update(http, add_tags=[tag("Membership", "Status", "Member")])
    tagging = embedded(http.get(f"/people/{builder.entity(ROSALIND).id}/taggings"))[-1]
    path = tagging["_links"]["osdi:tag"]["href"].removeprefix(http.root) + "/taggings"
    assert http.get(path).status_code == http.delete(f"{path}/{uuid_of(tagging)}").status_code == 404
    assert builder.tags(ROSALIND)[-1].section == "Membership"


def test_one_connection_for_each_pair(builder, http):
    site, stranger = builder.entity("Alder General"), builder.people("Lakeshore schools")[0]
    wanted = [{"person_id": site.id, "add_tags": [tag("Site link", "Role", "Steward")]}, {"person_id": stranger.id}]
    path = f"/people/{uuid_of(sign_up(http, INES, add_connections=wanted).json())}/connections"
    (listed,) = embedded(http.get(path))
    assert (listed["person_id"], listed["connection_type"]) == (site.id, "People + Worksites")
    assert embedded(http.get(f"/connections/{uuid_of(listed)}/taggings"))[0]["action_builder:name"] == "Steward"
    assert http.put(f"{path}/{uuid_of(listed)}", json={"inactive": True}).json()["inactive"]
    assert http.post(path, json={"connection": {"person_id": site.id}}).json()["inactive"]
    http.post(path, json={"connection": {"person_id": site.id, "inactive": False}})
    assert [each.inactive for each in builder.connections("Ines")] == [False]
    assert http.post(path, json={"connection": {"person_id": builder.entity(ROSALIND).id}}).status_code == 422
