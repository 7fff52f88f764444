"""Check that practice Action Builder works with an independent client, Parsons' `ActionBuilder`.

Parsons is not a dependency of Rowlift, so this runs in an environment of its own, from the repository's root:

    uv run --no-project --with parsons --with werkzeug --with orjson python tests/benchmarks/parsons_check.py
"""

import os
import sys
from pathlib import Path


def uuid_of(resource):
    return resource["identifiers"][0].removeprefix("action_builder:")


def client_for(server):
    from parsons.action_builder import action_builder

    # Parsons builds its address from this template; with no subdomain in it, every call stays on loopback.
    action_builder.API_URL = f"{server.url}/api/rest/v1"
    os.environ["no_proxy"] = "127.0.0.1"
    account = server.action_builder
    client = action_builder.ActionBuilder(account.api_key, "practice", account.campaign().id)
    assert client.api.uri.startswith("http://127.0.0.1:")
    return client


def check(client, account):
    tags = client.get_campaign_tags(per_page=5)
    assert tags.num_rows == len(account.campaign().tags) > 5
    client.insert_new_tag("On call", "Rota", "Job")
    (on_call,) = client.get_tag_by_name("On call")
    yield "list, create and find tags"

    person = {"given_name": "Ines", "identifiers": ["custom_id_1:EMP-0042"]}
    ines = uuid_of(client.insert_entity_record("Person", {"person": person}))
    annex = uuid_of(client.insert_entity_record("Worksite", {"person": {"action_builder:name": "Annex"}}))
    phone = {"phone_numbers": [{"number": "13125550147"}]}
    client.update_entity_record("custom_id_1:EMP-0042", {"person": phone})
    assert (account.entity(ines).phones, account.entity(annex).name) == (["13125550147"], "Annex")
    yield "create and update entities"

    client.add_section_field_values_to_record(ines, "Job", {"Rota": "On call"})
    assert account.tags(ines) == [("Job", "Rota", "On call", None)]
    (tagging,) = account.entity(ines).taggings
    client.remove_tagging(tag_id=uuid_of(on_call), tagging_id=tagging)
    assert account.tags(ines) == []
    yield "add and remove a tagging"

    role = {"action_builder:section": "Site link", "action_builder:field": "Role", "action_builder:name": "Steward"}
    made = client.upsert_connection([ines, annex], role)
    (connection,) = account.connections(ines)
    assert account.tags(connection) == [("Site link", "Role", "Steward", None)]
    client.deactivate_connection(ines, connection_identifier=uuid_of(made))
    assert connection.inactive
    client.upsert_connection([ines, annex])
    assert not connection.inactive
    client.deactivate_connection(ines, to_identifier=annex)
    assert [each.inactive for each in account.connections(ines)] == [True]
    yield "connect, hide and revive"

    client.remove_entity_record_from_campaign(ines)
    assert not account.find(ines)
    yield "remove an entity from the campaign"


def main():
    sys.path.insert(0, str(Path(__file__).parents[2] / "core"))
    from rowlift_core.practice.server import PracticeServer

    # Parsons does not pace itself, so latency keeps it within four calls a second.
    with PracticeServer(latency=0.3) as server:
        for step in check(client_for(server), server.action_builder):
            print(f"ok  {step}")
        print(f"{len(server.calls)} calls, with statuses {sorted({call.status for call in server.calls})}")


if __name__ == "__main__":
    main()
