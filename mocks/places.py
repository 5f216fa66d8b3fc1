"""Projects, GPTs, Gems, second accounts and temporary chats: the sites' other start pages."""

from urllib.parse import urlsplit

# Where a chat starts, and the address that it then gets.
_PLACES = {
    "chatgpt": {
        "/g/{place}/project": "/g/{place}/c/{chat}",
        "/g/{place}": "/g/{place}/c/{chat}",
        "/?temporary-chat=true": "/c/{chat}?temporary-chat=true",
    },
    "qwen": {"/p/{place}": "/c/{chat}", "/?temporary-chat=true": "/c/local"},
    "claude": {"/project/{place}": "/chat/{chat}", "/new?incognito": "/new?incognito"},
    "gemini": {
        "/u/{account}/app": "/u/{account}/app/{chat}",
        "/gem/{place}": "/gem/{place}/{chat}",
        "/u/{account}/gem/{place}": "/u/{account}/gem/{place}/{chat}",
    },
    "grok": {"/project/{place}": "/project/{place}?chat={chat}", "/c#private": "/c#private"},
    "mistral": {"/work": "/work/{chat}", "/incognito": "/incognito"},
}
_UNHEARD_OF = {"/spaces/{place}": "/spaces/{place}/threads/{chat}"}  # no profile knows these


def places_of(site: str) -> dict[str, str]:
    return {**_PLACES.get(site, {}), **_UNHEARD_OF}


def paths_of(site: str) -> list[str]:
    return [urlsplit(url).path for pair in places_of(site).items() for url in pair]
