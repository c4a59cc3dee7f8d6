"""A container's small files on S3, or on anything that speaks its protocol and honours conditional writes."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from email.utils import parsedate_to_datetime
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from ingest.runtime.errors import BadRequestError, BusyError, StoreError, first_line
from ingest.store.files import Check, Stored, Waiting
from ingest.store.lease import leased

CONNECT_SECONDS, READ_SECONDS, ATTEMPTS = 3, 15, 2
_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
CONFLICT_PAUSES = (0.05, 0.2, 0.8)  # seconds


class S3Files:
    remote = True

    def __init__(self, uri: str) -> None:
        self.uri = uri.rstrip("/")
        self._bucket, _, self._prefix = self.uri.removeprefix("s3://").partition("/")
        if not self._prefix:
            raise BadRequestError(f"{uri} names no container inside the bucket. Write it as s3://bucket/name.")
        config = Config(
            connect_timeout=CONNECT_SECONDS,
            read_timeout=READ_SECONDS,
            retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
            max_pool_connections=64,
            request_checksum_calculation="when_required",  # many S3-compatible stores refuse the newer checksums
            response_checksum_validation="when_required",
        )
        with self._explained():
            self._session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)  # it reads another name
            self._client = self._session.client("s3", config=config)
        self._conditional = False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise StoreError(
                f"The store for {self.uri} cannot be used: {first_line(error).rstrip('.')}. Check that it is "
                "reachable, that "
                "the bucket exists, and the AWS settings (credentials, AWS_REGION, AWS_ENDPOINT_URL)."
            ) from None

    def _key(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": f"{self._prefix}/{name}"}

    def read(self, name: str) -> Stored | None:
        return self.read_aged(name)[0]

    def read_aged(self, name: str) -> tuple[Stored | None, float]:
        """With its age in seconds by the store's own clock, so that hosts need not agree on the time."""
        with self._explained():
            try:
                found = self._client.get_object(**self._key(name))
            except self._client.exceptions.NoSuchKey:
                return None, 0.0
            age = parsedate_to_datetime(found["ResponseMetadata"]["HTTPHeaders"]["date"]) - found["LastModified"]
            return Stored(found["Body"].read(), found["ETag"]), age.total_seconds()

    def write(self, name: str, data: bytes, replaces: Stored | None) -> Stored:
        condition = {"IfMatch": replaces.tag} if replaces else {"IfNoneMatch": "*"}
        with self._explained():
            try:
                return Stored(data, self._put(name, data, condition))
            except ClientError as error:
                if error.response["Error"]["Code"] == "NotImplemented":
                    raise self._unconditional() from None
                if error.response["Error"]["Code"] not in _LOST_RACE:
                    raise
        if (stored := self.read(name)) and stored.data == data:  # our own first attempt, whose answer was lost
            return stored
        raise BusyError(f"Another writer changed {self.uri}/{name} first, so this change was dropped whole. Try again.")

    def _put(self, name: str, data: bytes, condition: dict[str, str]) -> str:
        """S3 answers 409 where two requests overlap. That decides nothing: the condition may hold at the next try."""
        pauses = list(CONFLICT_PAUSES)
        while True:
            try:
                return str(self._client.put_object(**self._key(name), Body=data, **condition)["ETag"])
            except ClientError as error:
                if error.response["Error"]["Code"] != "ConditionalRequestConflict" or not pauses:
                    raise
            time.sleep(pauses.pop(0))

    def append(self, name: str, data: bytes) -> None:
        with self._explained():
            self._client.put_object(**self._key(f"{name}/{secrets.token_hex(8)}"), Body=data)

    def _pages(self, folder: str, **options: str) -> tuple[str, Any]:
        prefix = f"{self._prefix}/{folder}".rstrip("/") + "/"
        return prefix, self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self._bucket, Prefix=prefix, **options
        )

    def names(self, folder: str) -> list[str]:
        with self._explained():
            prefix, pages = self._pages(folder, Delimiter="/")
            found = [*pages.search("Contents[].Key"), *pages.search("CommonPrefixes[].Prefix")]
        return sorted(filter(None, (key.removeprefix(prefix).rstrip("/") for key in found if key)))

    def delete(self, name: str) -> None:
        with self._explained():
            self._client.delete_object(**self._key(name))

    def sync(self, folder: str) -> None:
        """An object is durable once its upload is answered."""

    def remove(self, folder: str) -> None:
        with self._explained():
            for key in filter(None, self._pages(folder)[1].search("Contents[].Key")):
                self._client.delete_object(Bucket=self._bucket, Key=key)

    def lance_options(self) -> dict[str, str]:
        """LanceDB reads the environment and instance roles itself, but not AWS profiles."""
        options = {
            "connect_timeout": f"{CONNECT_SECONDS}s",
            "client_max_retries": str(ATTEMPTS),
            "client_retry_timeout": str(READ_SECONDS),
        }
        if not (endpoint := self._client.meta.endpoint_url).endswith(".amazonaws.com"):
            options |= {"endpoint": endpoint, "allow_http": str(endpoint.startswith("http:")).lower()}
        # Without a region, LanceDB asks AWS for the bucket's. Another store needs one, and mostly takes any.
        if region := self._session.region_name or ("us-east-1" if "endpoint" in options else ""):
            options["region"] = region
        with self._explained():
            found = self._session.get_credentials()
            if found and found.method not in ("iam-role", "container-role", "assume-role-with-web-identity"):
                frozen = found.get_frozen_credentials()
                options |= {"aws_access_key_id": frozen.access_key, "aws_secret_access_key": frozen.secret_key}
                options |= {"aws_session_token": frozen.token} if frozen.token else {}
        return options

    def lock(self, name: str, wait: float, waiting: Waiting | None = None) -> AbstractContextManager[Check]:
        self._require_conditional_writes()
        return leased(self, name, wait, waiting)

    def _require_conditional_writes(self) -> None:
        """Some stores accept the conditions and ignore them, so they are tried."""
        if self._conditional:
            return
        name = f"locks/probe-{secrets.token_hex(8)}"
        first = self.write(name, b"first", None)
        try:
            self.write(name, b"second", first)
            for outdated in (None, first):
                try:
                    self.write(name, b"third", outdated)
                except BusyError:
                    continue
                raise self._unconditional()
        finally:
            self.delete(name)
        self._conditional = True

    def _unconditional(self) -> StoreError:
        return StoreError(
            f"The store for {self.uri} does not honour conditional writes (If-Match and If-None-Match), so two writers "
            "could overwrite each other. It can be read, but not written. Upgrade it, or use one that has them."
        )
