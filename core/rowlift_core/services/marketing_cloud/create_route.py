"""Creating a data extension, in a batch that carries no rows."""

from dataclasses import dataclass

from rowlift_core.mapping.recipe import NewField
from rowlift_core.services.api import Call
from rowlift_core.services.batches import REMARK, Done, Next, Work
from rowlift_core.services.connector import Choice
from rowlift_core.services.failures import Refused
from rowlift_core.services.marketing_cloud.api import Declined, MarketingCloudApi, said
from rowlift_core.services.marketing_cloud.catalogue import OBJECTS_PATH, Catalogue
from rowlift_core.services.marketing_cloud.extension import Extension
from rowlift_core.services.marketing_cloud.new_fields import descriptions_of

CREATE = "create"
CREATED = "created"  # a note
_SECONDS_TO_APPEAR = 10


@dataclass(frozen=True)
class Blueprint:
    """A data extension that the upload will create."""

    folder: Choice
    fields: tuple[NewField, ...]


@dataclass(frozen=True)
class CreateRoute:
    """The service refuses a second data extension with the same key, so a repeated request cannot make two."""

    api: MarketingCloudApi
    extension: Extension
    blueprint: Blueprint | None  # None when it was there by the time the upload was opened again

    def step(self, work: Work) -> Next | Done:
        if not self.blueprint or self._exists():
            return self._done()
        folder = self.blueprint.folder.id
        body = {
            "name": self.extension.name,
            "key": self.extension.key,
            "categoryId": int(folder) if folder.isdecimal() else folder,
            "fields": descriptions_of(self.blueprint.fields),
        }
        try:
            self.api.write(Call("POST", OBJECTS_PATH, json=body))
        except Declined as declined:
            if work.state.get("was_lost"):  # the lost request may have made it, and it may be slow to show
                return Next({"route": CREATE}, _SECONDS_TO_APPEAR, doing="Creating the data extension")
            if declined.reply.status == 403:
                raise
            raise Refused(
                f'Marketing Cloud would not create the data extension "{self.extension.name}".{said(declined.reply)} '
                "Change its name or its fields, and try again."
            ) from None
        return self._done()

    def recover(self, work: Work) -> Next | Done:
        return Next({"route": CREATE, "was_lost": True}, doing="Creating the data extension")

    def _exists(self) -> bool:
        return Catalogue(self.api).by_key(self.extension.key) is not None

    def _done(self) -> Done:
        remark = f'The data extension "{self.extension.name}" was created, with the external key {self.extension.key}.'
        return Done(notes={CREATED: True, f"{REMARK}created": remark})
