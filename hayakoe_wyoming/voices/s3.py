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
    CONNECT_SECONDS,
    MAX_ENTRIES,
    STALL_SECONDS,
    File,
    Source,
    too_many_files,
)

_CLIENT = Config(
    connect_timeout=CONNECT_SECONDS, read_timeout=STALL_SECONDS, retries={"total_max_attempts": 2}
)


class S3Source(Source):
    def __init__(self, bucket: str, path: str) -> None:
        self._bucket = bucket
        # A checkpoint needs the files beside it.
        folder = path.rpartition("/")[0] if layout.is_model_file(path) else path
        with self._explained():
            self._client = boto3.Session().client("s3", config=_CLIENT)
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=bucket,
                Prefix=folder and folder + "/",
                PaginationConfig={"MaxItems": MAX_ENTRIES + 1},
            )
            self._files = {
                item["Key"]: File(item["Size"], item["ETag"])
                for page in pages
                for item in page.get("Contents", [])
            }
        if len(self._files) > MAX_ENTRIES:
            raise too_many_files(f"s3://{bucket}/{folder}")
        super().__init__(f"s3://{bucket}", bucket, layout.select(self._files, path))

    def stat(self, path: str) -> File:
        return self._files[path]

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
