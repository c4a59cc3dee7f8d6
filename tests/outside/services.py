"""A SeaweedFS and a Ray cluster, started on loopback and stopped again."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from tests.support import environment, eventually

# For the nodes and their driver: a token of their own.
RAY_SETTINGS = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def end(process):
    """With the children in its session."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def background(command, log, **variables):
    with Path(log).open("a") as file:
        return subprocess.Popen(
            list(map(str, command)), stdout=file, stderr=file, env=environment(**variables), start_new_session=True
        )


class Seaweed:
    def __init__(self, folder):
        self.folder = folder
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.settings = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        options = [
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-s3",
            "-s3.port.iceberg=0",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=100",
            "-master.telemetry=false",
        ]
        ports = [f"-{name}={port}" for name, port in self.ports.items()]
        self.process = background(
            ["weed", "server", f"-dir={self.folder}", *options, *ports], self.folder / "log", **self.settings
        )
        client = boto3.client(
            "s3",
            endpoint_url=self.settings["AWS_ENDPOINT_URL"],
            aws_access_key_id="test",
            aws_secret_access_key="test",
            region_name="us-east-1",
        )

        def writable():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
            with suppress(BotoCoreError, ClientError):
                if not client.list_buckets()["Buckets"]:
                    client.create_bucket(Bucket="wire")
                return client.put_object(Bucket="wire", Key="ready", Body=os.urandom(50_000))

        eventually(writable)

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(40)
        end(self.process)


@contextmanager
def ray_cluster():
    """Two nodes of one core each. Yields the address, and the nodes' processes."""
    [port] = free_ports(1)
    address = f"127.0.0.2:{port}"  # Ray swaps 127.0.0.1 for the outward address
    start = [
        sys.executable,
        "-m",
        "ray.scripts.scripts",
        "start",
        "--block",
        "--num-cpus=1",
        "--node-ip-address=127.0.0.2",
        "--object-store-memory=300000000",
        "--disable-usage-stats",
    ]
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder, ExitStack() as running:
        nodes = []
        for number, role in enumerate(
            (
                ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}"],
                [f"--address={address}"],
            )
        ):
            log = Path(folder, f"node{number}.log")
            nodes.append(background([*start, *role], log, PYTHONUNBUFFERED=1, **RAY_SETTINGS))
            running.callback(end, nodes[-1])
            eventually(lambda log=log: "Ray runtime started" in log.read_text() or nodes[-1].poll() is not None)
            assert nodes[-1].poll() is None, log.read_text()
        yield address, nodes
