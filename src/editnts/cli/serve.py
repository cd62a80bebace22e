"""`editnts serve`. Defaults and variables live in `editnts.service.settings`, so a flag that was not given is None."""

from pathlib import Path
from typing import Annotated, Any

import typer

from editnts.cli.loading import quick_start


def _flag(text: str, default: str | bool = False, metavar: str | None = None) -> Any:
    return typer.Option(help=text, show_default=default, metavar=metavar)


def _limit(text: str, default: str) -> Any:
    return typer.Option(help=text, show_default=default, metavar="N", rich_help_panel="Limits")


def serve(
    host: Annotated[str | None, _flag("The address to listen on.", "127.0.0.1")] = None,
    port: Annotated[int | None, _flag("0 picks a free one.", "8000")] = None,
    model: Annotated[str | None, _flag("A bundle, in place of the shipped one.", metavar="FOLDER")] = None,
    device: Annotated[str | None, _flag("auto, cpu or cuda.", "auto")] = None,
    glossary: Annotated[Path | None, _flag("House style, under each request's own.", metavar="CSV")] = None,
    critic: Annotated[str | None, _flag("A second model that judges changes.", metavar="NAME_OR_FOLDER")] = None,
    threads: Annotated[int | None, _flag("Threads for the model. The default is the CPU limit, up to 8.")] = None,
    cache_sentences: Annotated[int | None, _flag("Recent sentences whose edits are kept. 0 for none.", "4096")] = None,
    api_keys: Annotated[str | None, _flag("Comma-separated. Prefer the variable: ps shows flags.")] = None,
    cors_origins: Annotated[str | None, _flag("Comma-separated origins that browsers may call from.")] = None,
    drain_delay_s: Annotated[int | None, _flag("Seconds to go on accepting after SIGTERM.", "0")] = None,
    max_body_bytes: Annotated[int | None, _limit("The size of a request's body.", "1048576")] = None,
    max_texts: Annotated[int | None, _limit("Texts in a batch request.", "1000")] = None,
    max_terms: Annotated[int | None, _limit("Terms in protect, and in glossary.", "10000")] = None,
    max_depth: Annotated[int | None, _limit("How deep markup may nest.", "200")] = None,
    max_queue_requests: Annotated[int | None, _limit("Requests admitted at once.", "128")] = None,
    max_queue_bytes: Annotated[int | None, _limit("Work admitted at once, as bytes × beam.", "2097152")] = None,
    max_batch_sentences: Annotated[int | None, _limit("Sentences that the model edits together.", "32")] = None,
    max_request_s: Annotated[float | None, _limit("Seconds from admission to the result.", "300")] = None,
    max_transfer_s: Annotated[float | None, _limit("Seconds to send a request, or to read a reply.", "30")] = None,
) -> None:
    """Serve the HTTP API. Each flag is also a variable: --max-texts is EDITNTS_MAX_TEXTS."""
    flags = dict(locals())

    from editnts.service.settings import read_settings

    settings = read_settings(flags)

    with quick_start():
        from editnts.model.engine import Engine
        from editnts.model.glossary import read_glossary
        from editnts.model.options import parse_options
        from editnts.service.server import run

        house = parse_options({"glossary": read_glossary(settings.glossary) if settings.glossary else {}}).glossary
        engine = Engine(settings.model, settings.device, settings.threads, settings.critic, settings.cache_sentences)
    run(engine, settings, house)
