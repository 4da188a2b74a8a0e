"""A model repo on the Hugging Face Hub."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from huggingface_hub import (
    HfApi,
    get_hf_file_metadata,
    get_session,
    hf_hub_url,
    hf_raise_for_status,
)
from huggingface_hub.errors import HfHubHTTPError, RevisionNotFoundError
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from hayakoe_wyoming.errors import DownloadError
from hayakoe_wyoming.voices import layout
from hayakoe_wyoming.voices.source import CONNECT_SECONDS, STALL_SECONDS, File, Source

_REMEDIES = {
    401: "Check the name; for a private or gated repo, set HF_TOKEN.",
    403: "Check that HF_TOKEN may read it, and accept the repo's terms if it is gated.",
    404: "Check the name, and that HF_TOKEN may read the repo if it is private.",
    429: "There were too many requests; try again later, or set HF_TOKEN.",
}


class HubSource(Source):
    """Streams files through huggingface_hub's session, so that its settings and token apply.

    hf_hub_download would start again from the first byte after a restart.
    """

    def __init__(self, repo: str, revision: str, path: str) -> None:
        self._repo, self._revision = repo, revision
        with self._explained():
            info = HfApi().model_info(
                repo, revision=revision, files_metadata=True, timeout=STALL_SECONDS
            )
        self._revision = info.sha or revision  # so that a push in mid-download mixes no files
        siblings = info.siblings or []
        self._files = {
            file.rfilename: File(
                file.size, file.blob_id or self._revision, file.lfs.sha256 if file.lfs else None
            )
            for file in siblings
            if file.size is not None
        }
        paths = layout.select({file.rfilename for file in siblings}, path)
        super().__init__(f"hf://{repo}", repo.partition("/")[2], paths)

    def stat(self, path: str) -> File:
        if path not in self._files:  # mirrors may list names alone
            with self._explained():
                found = get_hf_file_metadata(self._url(path), timeout=STALL_SECONDS)
                if found.size is None:
                    raise ValueError(f"the server gives no size for {path}")
            self._files[path] = File(found.size, found.etag or self._revision)
        return self._files[path]

    def read(self, path: str, offset: int) -> Iterator[bytes]:
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if offset:
            headers["Range"] = f"bytes={offset}-"
        timeout = httpx2.Timeout(STALL_SECONDS, connect=CONNECT_SECONDS)
        with (
            self._explained(),
            get_session().stream(
                "GET", self._url(path), headers=headers, timeout=timeout
            ) as response,
        ):
            hf_raise_for_status(response)
            skip = 0 if response.status_code == 206 else offset  # a proxy may ignore Range
            for chunk in response.iter_bytes():
                yield chunk[skip:]
                skip = max(0, skip - len(chunk))

    def _url(self, path: str) -> str:
        return hf_hub_url(self._repo, path, revision=self._revision)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        source = f"hf://{self._repo}"
        try:
            yield
        except RevisionNotFoundError as error:
            raise DownloadError(
                f"{source} has no revision {self._revision!r}. Check the part after '@'."
            ) from error
        except HfHubHTTPError as error:
            status = error.response.status_code
            remedy = _REMEDIES.get(status, "Try again later.")
            raise DownloadError(f"{source} answered with HTTP {status}. {remedy}") from error
        # ValueError and the like: a captive portal answered in the Hub's place.
        except (httpx2.HTTPError, OSError, ValueError, KeyError, TypeError) as error:
            cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
            raise DownloadError(
                f"{source} cannot be reached: {cause}. Check the connection and try again."
            ) from error
