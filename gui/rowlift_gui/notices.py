"""What Rowlift says about itself: its version, and a fault of its own."""

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QWidget

from rowlift_core import __version__
from rowlift_core.diagnostics import diagnosis
from rowlift_core.files import save_text
from rowlift_gui.session import Session
from rowlift_gui.theme import WIDE, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.layout import add, row
from rowlift_gui.widgets.text import Glyph, Label


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, f"Rowlift {__version__}", "Close", "")
        purpose = "Moves a spreadsheet into Marketo, Salesforce Marketing Cloud or Action Builder."
        licences = (
            "Rowlift is free software under the MIT licence. It is not made or endorsed by those services.\n\n"
            f"It uses Qt {qVersion()} and Qt for Python (PySide6), copyright The Qt Company Ltd and other "
            "contributors, under the GNU Lesser General Public License, version 3. You may replace those libraries "
            "with your own builds. Their source is at download.qt.io, and the licence is at "
            "www.gnu.org/licenses/lgpl-3.0."
        )
        add(
            self.body,
            row(Glyph("rowlift", size=56), (Label(purpose, wrap=True), 1), gap=WIDE),
            Label(licences, "small", wrap=True),
        )


class UnexpectedDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, error: BaseException) -> None:
        super().__init__(parent, "Something went wrong in Rowlift", "Carry on", "", runner=session.runner)
        self._session, self._diagnosis = session, diagnosis(error)
        what = (
            "That last step did not finish. Your file, matches and corrections are still here, and an upload that "
            "was under way can be continued from Home."
        )
        offer = (
            "If it happens again, save a diagnostic file and send it to whoever supports Rowlift for you. It names "
            "lines of Rowlift's own code, and holds none of your data, keys or file names."
        )
        add(self.body, Label(what, wrap=True), Label(offer, "muted", wrap=True))
        self.footer.addWidget(Button("Save diagnostic file…", lambda: self.activity.start(self._save()), icon="save"))

    async def _save(self) -> None:
        if path := await self._session.files.save(self, "Save diagnostic file", "Rowlift diagnosis", ("Text (*.txt)",)):
            save_text(path, self._diagnosis)
            self.banner.say(f"Saved as {path.name}.", Tone.SUCCESS)
