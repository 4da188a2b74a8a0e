"""A prefix in an S3 bucket. Credentials and the endpoint come from boto3's usual settings."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from hayakoe_wyoming.errors import DownloadError
from hayakoe_wyoming.voices import layout
from hayakoe_wyoming.voices.source import (
    CHUNK_BYTES,
    MAX_ENTRIES,
    STALL_SECONDS,
    TIMEOUT_SECONDS,
    File,
    Listing,
    selected,
)


class S3Source:
    def __init__(self, bucket: str, path: str) -> None:
        self._bucket, self._path = bucket, path
        config = Config(
            connect_timeout=TIMEOUT_SECONDS,
            read_timeout=STALL_SECONDS,
            retries={"total_max_attempts": 2},
        )
        with self._explained():
            self._client = boto3.Session().client("s3", config=config)
        self._files: dict[str, File] = {}

    def listing(self) -> Listing:
        # A checkpoint needs the files beside it.
        is_file = layout.is_model_file(self._path)
        folder = self._path.rpartition("/")[0] if is_file else self._path
        with self._explained():
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket,
                Prefix=folder and folder + "/",
                PaginationConfig={"MaxItems": MAX_ENTRIES + 1},
            )
            self._files = {
                item["Key"]: File(item["Size"], item["ETag"])
                for page in pages
                for item in page.get("Contents", [])
            }
        root = f"s3://{self._bucket}"
        if len(self._files) > MAX_ENTRIES:
            raise DownloadError(
                f"{root}/{folder} holds more than {MAX_ENTRIES} files. Name the voices' own prefix."
            )
        return Listing(root, self._bucket, selected(self._files, self._path))

    def read(self, path: str, offset: int) -> Iterator[bytes]:
        with self._explained():
            response = self._client.get_object(
                Bucket=self._bucket,
                Key=path,
                Range=f"bytes={offset}-",
                IfMatch=self._files[path].version,  # never join the halves of two uploads
            )
            with closing(response["Body"]) as body:
                yield from body.iter_chunks(CHUNK_BYTES)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise DownloadError(
                f"s3://{self._bucket} cannot be read: {cause}. "
                "Check the name, the AWS credentials and AWS_ENDPOINT_URL_S3."
            ) from error
