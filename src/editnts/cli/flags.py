"""The flags that `simplify` and `evaluate` share."""

from typing import Annotated

import typer

from editnts.model.options import MAX_BEAM_SIZE, Device, Level

_SEARCH = "Search"
_MODEL = "Model"

LevelFlag = Annotated[
    Level,
    typer.Option(help="light: only the surest changes. strong: freer; may drop an aside.", rich_help_panel=_SEARCH),
]
AddFlag = Annotated[float, typer.Option(help="Weight of ADD: more gives more new words.", rich_help_panel=_SEARCH)]
KeepFlag = Annotated[float, typer.Option(help="Weight of KEEP: more gives fewer changes.", rich_help_panel=_SEARCH)]
DeleteFlag = Annotated[float, typer.Option(help="Weight of DELETE: more gives shorter text.", rich_help_panel=_SEARCH)]
BeamSizeFlag = Annotated[
    int | None,
    typer.Option(min=1, max=MAX_BEAM_SIZE, help="1 is greedy.", show_default="the bundle's", rich_help_panel=_SEARCH),
]
ModelFlag = Annotated[
    str | None,
    typer.Option(
        envvar="EDITNTS_MODEL", metavar="FOLDER", help="A bundle, in place of the shipped one.", rich_help_panel=_MODEL
    ),
]
DeviceFlag = Annotated[
    Device, typer.Option(envvar="EDITNTS_DEVICE", help="auto uses a GPU if there is one.", rich_help_panel=_MODEL)
]
CriticFlag = Annotated[
    str | None,
    typer.Option(
        envvar="EDITNTS_CRITIC",
        metavar="NAME_OR_FOLDER",
        help="A second model that judges changes.",
        rich_help_panel=_MODEL,
    ),
]
