"""Action Builder's target: a campaign, and the kind of record."""

from rowlift_core.mapping.recipe import Target
from rowlift_core.wizard.targets import meant
from rowlift_core.wizard.wizard import Wizard
from rowlift_gui.destination.form import TargetForm, needed
from rowlift_gui.destination.picker import Picker
from rowlift_gui.page import Page
from rowlift_gui.theme import GAP
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import column, labelled
from rowlift_gui.widgets.text import Label


class ActionBuilderForm(TargetForm):
    def __init__(self, page: Page, scout: Wizard, start: Target) -> None:
        super().__init__(page, scout, start)
        self._campaigns = Picker("campaigns")
        self._kind = Select[str]("", (), lambda _: self.edited.emit())
        self._kind.setEnabled(False)  # until a campaign is chosen
        kind = labelled("Entity type", self._kind, "What each row is. Rows are matched within this campaign only.")
        self.setLayout(column(Label("Campaign", "strong"), (self._campaigns, 1), kind, gap=GAP))
        self._campaigns.changed.connect(self.edited)
        self._campaigns.changed.connect(lambda: page.start(self._load_kinds()))

    async def load(self) -> None:
        wanted = self.start.campaign
        await self.fill(self._campaigns, "campaign", wanted and wanted.removeprefix("action_builder:"))
        await self._load_kinds()

    def target(self) -> Target:
        return Target(
            campaign=needed(self._campaigns.reference, "Choose a campaign."),
            entity_type=needed(self._kind.value, "Choose an entity type."),
            subdomain=self.start.subdomain,
        )

    async def _load_kinds(self) -> None:
        if campaign := self._campaigns.choice:
            wanted = self._kind.value or self.start.entity_type
            self._kind.set_options(())
            self.loaded.emit()
            kinds = await self.choices("entity_type", Target(campaign=campaign.id))
            self._kind.set_options((one.name, one.id) for one in kinds)
            self._kind.setEnabled(True)
            if wanted:
                self._kind.set_value(found.id if (found := meant(wanted, kinds)) else None)
            self.loaded.emit()
