"""What users type to name a source."""

import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from hayakoe_wyoming.errors import DownloadError, SettingsError
from hayakoe_wyoming.voices.source import FolderSource, Source

LISTING_SECONDS = 10

_REPO = r"(?P<repo>\w[\w.-]*/\w[\w.-]*?)(?:\.git)?"
_REVISION = r"(?P<revision>refs/(?:pr|convert)/[^/]+|[^/]+)"
_PATH = r"(?:/(?P<path>.+))?"
_HUB_URI = re.compile(rf"(?:models/)?{_REPO}(?:@{_REVISION})?{_PATH}", re.ASCII)
_HUB_PAGE = re.compile(
    rf"{_REPO}(?:/(?:tree|blob|resolve|raw|commit)/{_REVISION}{_PATH})?", re.ASCII
)
_HUB_HOST = re.compile(r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/", re.IGNORECASE)


@dataclass(frozen=True)
class HubAddress:
    repo: str
    revision: str
    path: str

    def __str__(self) -> str:
        revision = "" if self.revision == "main" else "@" + self.revision.replace("/", "%2F")
        return f"hf://{self.repo}{revision}/{self.path.replace('%', '%25')}".rstrip("/")


@dataclass(frozen=True)
class S3Address:
    bucket: str
    path: str

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.path}".rstrip("/")


Address = HubAddress | S3Address | Path  # str() of each parses back to it


def parse_address(text: str) -> Address:
    """Touches neither the network nor the clients' libraries."""
    text = text.strip()
    scheme, separator, rest = text.partition("://")
    scheme, rest = scheme.lower(), rest.strip("/")
    if host := _HUB_HOST.match(text):
        match = _HUB_PAGE.fullmatch(re.split("[?#]", text[host.end() :])[0].strip("/"))
    elif text and not separator:
        return Path(os.path.abspath(os.path.expanduser(text)))  # noqa: PTH100, PTH111  (keeps links)
    elif scheme == "file":
        return Path(unquote(urlsplit(text).path))
    elif scheme == "s3" and rest:
        bucket, _, path = rest.partition("/")
        return S3Address(bucket, path)
    else:
        match = _HUB_URI.fullmatch(rest) if scheme == "hf" else None
    if not match:
        shown = re.sub(r"(?<=://)[^/]*@|\?.*", "", text)  # a link may carry a password or a token
        raise SettingsError(
            f"{shown!r} is not a source. Use hf://owner/repo[@revision], a link to a model on "
            "huggingface.co, s3://bucket/prefix or a folder; download other links first."
        )
    revision, path = unquote(match["revision"] or "main"), unquote(match["path"] or "")
    return HubAddress(match["repo"], revision, path)


def open_source(address: Address) -> Source:
    """The clients are slow to import, and a start with everything on disk needs neither."""
    if isinstance(address, Path):
        return FolderSource(address)
    if isinstance(address, HubAddress):
        from hayakoe_wyoming.voices.hub import HubSource

        return _in_time(address, lambda: HubSource(address.repo, address.revision, address.path))
    try:
        from hayakoe_wyoming.voices.s3 import S3Source
    except ImportError as error:
        raise SettingsError(
            f"{address} needs boto3. Run: pip install 'hayakoe-wyoming[s3]'"
        ) from error
    return _in_time(address, lambda: S3Source(address.bucket, address.path))


def _in_time(address: Address, connect: Callable[[], Source]) -> Source:
    """Socket timeouts cover no name look-up, and start anew for each of a host's addresses."""
    result: Future[Source] = Future()

    def run() -> None:
        try:
            result.set_result(connect())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="list-source", daemon=True).start()
    try:
        return result.result(LISTING_SECONDS)
    except TimeoutError:
        raise DownloadError(
            f"{address} gave no answer in {LISTING_SECONDS} s. Check the connection and try again."
        ) from None
