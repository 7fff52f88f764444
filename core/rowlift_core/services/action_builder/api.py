"""Action Builder's sign-in, its rate limit and its addresses."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from rowlift_core.services.api import Api, Call
from rowlift_core.services.failures import Busy, KeyRefused, Lost
from rowlift_core.services.limiter import Limits
from rowlift_core.services.replies import Reply

CAMPAIGNS = "/api/rest/v1/campaigns"
_PENALTY_SECONDS = 60


class ActionBuilderApi(Api):
    limits = Limits(4, 1, at_once=4, evenly=True)
    reply_seconds = 60

    def credentials(self) -> Mapping[str, str]:
        return {"OSDI-API-Token": self.account.secret}

    def judge(self, call: Call, reply: Reply) -> None:
        if reply.status in (401, 403) or (call.path == CAMPAIGNS and 300 <= reply.status < 400):
            raise KeyRefused(
                "Action Builder refused the API key. Check the key, and that the address is your organization's own."
            )
        if reply.status == 429:
            seconds = _PENALTY_SECONDS if reply.retry_after is None else reply.retry_after
            raise Busy("Action Builder asked Rowlift to slow down.", seconds + 2, everyone=True)
        if reply.ok and reply.content.strip() and reply.json is None:  # even where an empty answer would do
            raise Lost("The answer was cut short, or came from something other than Action Builder.")


@dataclass(frozen=True)
class Campaign:
    id: str
    name: str
    default_type: str = ""
    archived: bool = False

    def path(self, *parts: str) -> str:
        return "/".join((CAMPAIGNS, *(quote(part, safe="") for part in (self.id, *parts))))
