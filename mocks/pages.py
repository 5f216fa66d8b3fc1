"""A mock's pages and their files: the chat, the login page and the human check."""

from html import escape
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from .places import paths_of, places_of
from .site import MockSite
from .streaming import whole
from .wire import CHALLENGE, compact

_FOLDER = Path(__file__).parent
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_STRICT_CSP = (
    "default-src 'self'; img-src 'self' data:; require-trusted-types-for 'script'; "
    "trusted-types mock editor"
)
_HEAD = (
    '<meta charset="utf-8"><link rel="icon" href="data:,">'
    '<link rel="stylesheet" href="/__mock/files/page/style.css">'
)


def page_routes(site: MockSite, editors: Path | None, bundles: Path | None) -> list[BaseRoute]:
    async def chat(request: Request) -> Response:
        options = site.options
        lacks_cookie = options.login_cookie and options.login_cookie not in request.cookies
        if options.access == "logged-out" or lacks_cookie:
            return RedirectResponse(site.login_path, 302)
        if options.access == "logged-out-elsewhere":
            elsewhere = site.url.replace("127.0.0.1", "localhost")
            return RedirectResponse(elsewhere + site.login_path, 302)
        if options.access == "challenged" and site.challenge_replaces_page:
            return whole(CHALLENGE)
        if options.places_gone and request.url.path not in ("/", site.home_path):
            return RedirectResponse(site.home_path, 302)
        setup = {
            "title": site.title,
            "homePath": site.home_path,
            "chatPath": site.chat_path,
            "places": places_of(site.name),
            **options.model_dump(),
            "model": options.model or site.default_model,
            "real_editors": options.real_editors and editors is not None,
        }
        headers = {"content-security-policy": _STRICT_CSP} if options.strict_csp else {}
        return HTMLResponse(
            f'<!doctype html><html lang="{options.language}" data-setup="{escape(compact(setup))}">'
            f"<head>{_HEAD}<title>{site.title} (mock)</title>"
            f'<script type="module" src="/__mock/files/{site.name}/page.js"></script>'
            "</head><body></body></html>",
            headers={"cache-control": "no-store", **headers},
        )

    async def login(_: Request) -> Response:
        return HTMLResponse(
            f"<!doctype html><html><head>{_HEAD}<title>Log in</title></head><body><main>"
            f'<h1>Log in to {site.title} (mock)</h1><form action="{site.url}/__mock/log-in">'
            '<input type="email" placeholder="Email"> <button type="submit">Continue</button>'
            "</form></main></body></html>"
        )

    async def log_in(_: Request) -> Response:
        await site.change({"access": "user"})
        return RedirectResponse(site.url + site.home_path, 302)

    async def own_file(request: Request) -> Response:
        path = request.path_params["path"]
        return _file(bundles if bundles and path == f"{site.name}/page.js" else _FOLDER, path)

    async def editor(request: Request) -> Response:
        return _file(editors, request.path_params["path"]) if editors else Response(status_code=404)

    async def refused_history(_: Request) -> Response:
        return Response(status_code=site.options.history_status)

    async def picture(request: Request) -> Response:
        key, _dot, number = (id_ := request.query_params["id"]).rpartition(".")
        image = site.turns[key].images[int(number)]
        site.images_served.append(id_)
        if image.gate:
            await image.gate.hold()
        status = 200 if image.data else 404
        return Response(image.data, status, {"cache-control": "no-store"}, "image/png")

    pages = dict.fromkeys(["/", site.home_path, site.chat_path + "{id}", *site.other_pages])
    return [
        *(Route(path, chat) for path in (*pages, *paths_of(site.name))),
        Route("/api/history/{id}", refused_history),
        Route(site.login_path, login),
        Route("/__mock/log-in", log_in),
        Route("/__mock/files/{path:path}", own_file),
        Route("/__mock/editors/{path}", editor),
        Route(site.image_path, picture),
        WebSocketRoute("/__mock/backstage", site.backstage.connect),
    ]


def _file(folder: Path, name: str) -> Response:
    path = (folder / name).resolve()
    if path.suffix not in _TYPES or not path.is_relative_to(folder.resolve()) or not path.is_file():
        return Response(status_code=404)
    headers = {"service-worker-allowed": "/"}
    return Response(path.read_bytes(), headers=headers, media_type=_TYPES[path.suffix])
