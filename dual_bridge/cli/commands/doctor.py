"""`dual-bridge doctor`: check the sites, and mend a profile."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dual_bridge.cli import options

if TYPE_CHECKING:
    from dual_bridge.config.config import Config

app = typer.Typer()

_INTERRUPTED = 130


@app.command()
def doctor(
    send: Annotated[
        bool,
        typer.Option("--send", help="Also make one short real turn, and compare stream and page."),
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a masked report for a maintainer."),
    ] = None,
    pick: Annotated[
        bool,
        typer.Option("--pick", help="Click the composer, Send and Stop, and save their selectors."),
    ] = False,
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Check the browser, tab, login, composer, Send and Stop of each site, and name the fix.

    It sends nothing without --send, and leaves a draft as it is. It exits with 1 if a check failed.
    """
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.errors import doctor as errors
    from dual_bridge.core.phrase import UsageError

    for option, given in {"--send": send, "--report": report, "--demo": demo}.items():
        if pick and given:
            raise UsageError(errors.PICK_ALONE(option=option))
    with configured(cdp=cdp, sites=sites, demo=demo, no_history=True) as config:
        status = _pick(config, as_json) if pick else _check(config, send, report, as_json)
    raise typer.Exit(status)


def _say(text: str) -> None:
    from dual_bridge.core.plain import printable

    print(printable(text), file=sys.stderr, flush=True)


def _check(config: "Config", send: bool, report: Path | None, as_json: bool) -> int:
    from dual_bridge.doctor.examination import Examination, examine
    from dual_bridge.doctor.output import json_lines, table_lines
    from dual_bridge.doctor.report import check_destination, write_report
    from dual_bridge.i18n import _

    if report:
        check_destination(report)
    if send:
        _say(_("Sending a test message into each window's open conversation…"))
    seen = examine(config, partial(Examination.check, send=send))
    if not seen:
        return _INTERRUPTED
    print(*(json_lines if as_json else table_lines)(seen.findings), sep="\n", flush=True)
    if report:
        write_report(report, config, seen.browser, seen.findings)
        _say(_("The report is in {file}.").format(file=report))
        if not send:
            _say(_("Add --send to have the stream's shape in it."))
    return int(any(findings.failed for findings in seen.findings))


def _pick(config: "Config", as_json: bool) -> int:
    from dual_bridge.config.save import save_settings
    from dual_bridge.core.plain import printable
    from dual_bridge.doctor.examination import examine
    from dual_bridge.doctor.pick import pick_all
    from dual_bridge.i18n import _

    sites = examine(config, partial(pick_all, _say))
    if sites is None:
        return _INTERRUPTED
    changes = {f"sites.{site}.{key}": sites[site][key] for site in sites for key in sites[site]}
    # Printed first: if the file cannot be written, the clicks were not in vain.
    if as_json:
        for site, picked in sites.items():
            print(json.dumps({"site": site, "picked": picked}))
    else:
        for key, selectors in changes.items():
            print(printable(f"{key} = {json.dumps(selectors, ensure_ascii=False)}"))
    save_settings(config, changes)
    _say(_("Saved in {file}.").format(file=config.paths.config_file))
    _say(
        _("Next: {command}").format(command=f"dual-bridge doctor --send --sites {','.join(sites)}")
    )
    return 0
