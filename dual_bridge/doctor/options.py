"""The check of the steps that set the model, effort and search. It picks nothing."""

from dual_bridge.chrome.controls import ShownControl
from dual_bridge.chrome.options import Option, controls_of, not_found
from dual_bridge.chrome.tab import Tab
from dual_bridge.doctor.findings import Findings
from dual_bridge.i18n import _

# A switch for temporary mode shows only in a new chat.
_ALWAYS_SHOWN: tuple[Option, ...] = ("model", "effort", "search")


async def check_options(findings: Findings, tab: Tab) -> None:
    found: list[Option] = []
    missing: list[Option] = []
    elsewhere: set[tuple[str, ...]] = set()  # the buttons of the site's other layouts
    for option in _ALWAYS_SHOWN:
        controls = controls_of(tab.profile, option)
        if any(each.open[:1] not in elsewhere for each in controls):
            control = await ShownControl.find(tab, controls, patient=False)
            if control:
                elsewhere |= {each.open[:1] for each in controls} - {control.control.open[:1], ()}
            works = control and (control.can_switch if option == "search" else control.choices)
            (found if works else missing).append(option)
    if missing:
        findings.add("options", "warning", not_found(tab.profile, missing[0]))
    elif found:
        findings.add("options", "ok", _("Found: {options}.").format(options=", ".join(found)))
