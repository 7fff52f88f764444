"""Action Builder's limits, and the behaviours that no source settles. Set them on the account."""

from typing import Literal


class Switches:
    api_key = "practice-action-builder-key"
    wrong_key_status = 401
    """403, 404 and 302 are possible too."""
    entry_point_checks_key = False

    calls_per_window: int | None = 4
    window_seconds = 1.0
    penalty_seconds = 60.0
    """After one call too many, every call is refused for this long."""
    page_size = 25
    list_order: Literal["oldest first", "newest first", "last changed"] = "oldest first"
    read_delay_seconds = 0.0
    """How long a new entity is missing from lists and searches."""

    error_shape: Literal["error", "errors", "message", "osdi:error", "html", "empty"] = "error"
    wraps_replies = False
    """A write is answered with `{"person": ...}` or `{"connection": ...}` instead of the bare record."""
    created_status = 200
    custom_name_key: Literal["action_builder:name", "name"] = "action_builder:name"
    tagging_name_key: Literal["action_builder:name", "name"] = "action_builder:name"
    notes_spelling: Literal["notes", "note"] = "notes"
    singular_name_key: Literal["singular_name", "singular_nane"] = "singular_name"

    identifier_filter: Literal["works", "refused", "ignored", "finds nothing", "misses hand-made"] = "works"
    unsupported_filter_status = 400
    """With 200, the filter is ignored and everything is listed."""
    filters_ignore_case = True

    prefixes = frozenset({"dwid", "voterbase_id", "custom_id", *(f"custom_id_{n}" for n in range(1, 5))})
    bad_identifier_refused = False
    """Otherwise an unknown prefix or a value with bad characters is dropped."""
    unknown_id_refused = False
    """Otherwise an unknown `action_builder` ID matches nothing, and may make a new entity."""
    second_identifier_replaces = False
    newest_match_wins = False
    custom_id_misses_hand_made = True
    """A write does not match, by custom ID alone, an entity that was made in the web interface."""

    refusal_writes_part = False
    """A refusal over contact details or tags comes after the entity itself was saved."""
    names_change: Literal["never", "by put", "always"] = "never"
    own_phone_refused = True
    blank_clears = False
    addresses_match_loosely = False
    """A new address overwrites one that shares its town, state or postal code."""
    dropped_keys = frozenset[str]()
    """Person keys that are ignored, such as "birthdate"."""
    highest_assessment = 5

    remove_tags: Literal["fails", "ignored", "works"] = "fails"
    keeps_decimals = True
    creates_any_tag_type = False
    """Otherwise `create_tag` works on standard fields only."""
    date_labels_must_exist = True
    add_connections_revives = False
    invalid_pair_refused = False
    """Otherwise such a connection is dropped from a signup."""
