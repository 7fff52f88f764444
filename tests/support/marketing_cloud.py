"""A small data extension, and ways of troubling an upload to it."""

from dataclasses import replace
from itertools import count

from rowlift_core.practice.marketing_cloud.columns import Column

SERVICE = "marketing-cloud"
TOO_LONG = "Llanfairpwllgwyngyll"


def make_guests(lab, held=(), *, keyed=True, key="guests"):
    cloud = lab.server.marketing_cloud
    columns = [Column("Id", length=20, key=keyed), Column("Town", length=40), Column("Seats", "Number")]
    cloud.add_data_extension(key, columns, "Guest list")
    cloud.put_rows(key, held)
    return cloud


def guests(number, town="Ames", start=0):
    return [{"Id": f"G-{n:05}", "Town": town, "Seats": str(n % 9)} for n in range(start, start + number)]


def recipe(mode="add-and-update", town="", top="", extension="guests"):
    return f"""
        service = "marketing-cloud"
        {top}
        [target]
        data_extension = "{extension}"
        mode = "{mode}"
        [fields]
        Id = {{ column = "Id" }}
        Town = {{ column = "Town" {town} }}
        Seats = {{ column = "Seats" }}
    """


def held(cloud, key="guests"):
    return sorted(cloud.rows(key), key=lambda row: row["Id"])


def upload_with_bad_rows(lab, rows, bad, text=None, **confirmations):
    """The rows at `bad` pass Rowlift's checks, and then the field is shortened so that the service refuses them."""
    return lab.finish(start_with_bad_rows(lab, rows, bad, text, **confirmations))


def start_with_bad_rows(lab, rows, bad, text=None, **confirmations):
    rows = [{**row, "Town": TOO_LONG} if at in bad else row for at, row in enumerate(rows)]
    run = lab.start(rows, text or recipe(), **confirmations)
    table = lab.server.marketing_cloud.data_extension("guests")
    table.columns = tuple(replace(one, length=10) if one.name == "Town" else one for one in table.columns)
    return run


def without(rows, bad):
    return [row for at, row in enumerate(rows) if at not in bad]


def calls(lab, method, ending):
    return [call for call in lab.server.calls if call.method == method and call.path.endswith(ending)]


def on_nth(method, ending, nth, action):
    """A server hook that runs `action` at one call, counting from 1."""
    seen = count(1)
    return lambda call: action() if call.method == method and call.path.endswith(ending) and next(seen) == nth else None
