"""The package and the image, built from the last commit and used away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters

from tests.outside.services import background, end, free_ports
from tests.packages import command_of, unpacked
from tests.support import HANDBOOK, ROOT, RawClient, environment, eventually

INHERITED = ("PIP_", "HF_HUB_D", "HF_HUB_E", "SSL_CERT_", "REQUESTS_CA_")  # how this machine reaches its registries
HOST_FILES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pip.conf"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout.strip()


needs_uv = pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    base = tmp_path_factory.mktemp("wheels")
    run("git", "clone", ROOT, base / "clone")
    for project in ("clone", "clone/light"):
        run(sys.executable, "-m", "build", "--wheel", "--outdir", base, base / project)
    return base


@pytest.mark.parametrize("installer", ["pip", pytest.param("uv", marks=needs_uv)])
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("kind", ["light", "full"])
def test_a_package_installs_with_its_dependencies_and_serves(tmp_path, wheels, kind, source, installer):
    package = {
        ("light", "wheel"): next(wheels.glob("wire_server_light-*.whl")),
        ("full", "wheel"): next(wheels.glob("wire_server-*.whl")),
        ("light", "git"): f"git+{ROOT.as_uri()}#subdirectory=light",
        ("full", "git"): f"git+{ROOT.as_uri()}",
    }[kind, source]
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    install = [venv / "bin/pip", "install"] if installer == "pip" else ["uv", "pip", "install", "--python", venv]
    # The light way is unpinned, as in the README, so a new release that breaks it shows here.
    run(*install, *["--constraint", ROOT / "constraints.txt"] * (kind == "full"), package)
    with RawClient(
        "serve", HANDBOOK / "docs/people", "-c", tmp_path / "c", command=[venv / "bin/wire"], cwd="/"
    ) as client:
        eventually(lambda: "note" not in client.call("wire_search", query="bereavement"))
        assert "seven paid days" in client.text("my grandmother died")
    [packages] = venv.glob("lib/*/site-packages")
    assert (packages / "wire_server/serve/ui/page/index.html").is_file()
    assert (packages / "torch").exists() == (kind == "full")
    shutil.rmtree(venv)


@needs_uv
@pytest.mark.parametrize("kind", ["bundle", "plugin"])
def test_a_bundle_installs_itself_and_answers_the_sdks_client(kind, tmp_path):
    docs = shutil.copytree(HANDBOOK / "docs/people", tmp_path / "Mes données")
    (command, *arguments), settings = command_of(kind, unpacked(kind, tmp_path), docs, tmp_path / "data")
    settings = environment(**settings, XDG_DATA_HOME=tmp_path / "share", WIRE_MODEL_CACHE=tmp_path / "models")

    async def ask():
        async with Client(StdioServerParameters(command=command, args=arguments, env=settings, cwd="/")) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            return tools, (await client.call_tool("wire_search", {"query": "bereavement leave"})).content[0].text

    tools, text = anyio.run(ask)
    assert tools[-2:] == ["wire_audit", "wire_report"]
    assert "seven paid days" in text
    assert "Mes données/" in text
    assert not list(tmp_path.glob("**/site-packages/torch"))


@needs_uv
def test_a_newer_bundle_unpacked_over_one_that_has_run_starts_its_own_code(tmp_path):
    run("git", "clone", ROOT, clone := tmp_path / "clone")
    for word in ("first", "second"):
        with (clone / "wire_server/version.py").open("a") as file:
            file.write(f"BUILD = {word!r}\n")
        run(sys.executable, clone / "packaging/bundles.py", "bundle", tmp_path)
        shutil.unpack_archive(tmp_path / "wire-server.mcpb", root := tmp_path / "installed", "zip")
        code = "from wire_server.version import BUILD; print(BUILD)"
        assert run("uv", "run", "--project", root, "python", "-P", "-c", code, cwd="/") == word


@pytest.mark.skipif(not shutil.which("mcpb"), reason="needs the npm package @anthropic-ai/mcpb")
def test_the_bundle_passes_mcpb_validate(tmp_path):
    assert "passes" in run("mcpb", "validate", unpacked("bundle", tmp_path) / "manifest.json")


@pytest.mark.skipif(
    not (shutil.which("buildah") and shutil.which("debootstrap")) or os.geteuid(),
    reason="needs root, buildah and debootstrap",
)
def test_the_image_ingests_watches_and_answers_a_search(tmp_path):
    storage = ["buildah", "--root", tmp_path / "storage", "--runroot", tmp_path / "state", "--storage-driver", "vfs"]

    def buildah(*arguments):
        return run(*storage, *arguments, env=environment(BUILDAH_ISOLATION="chroot"))

    base = buildah("from", "scratch")
    root = Path(buildah("mount", base))
    run("debootstrap", "--variant=minbase", "--include=python3,python3-venv,ca-certificates", "bookworm", root)
    for file in filter(os.path.exists, HOST_FILES):
        shutil.copy(file, root / file[1:])
    inherited = [f"--env={name}={value}" for name, value in os.environ.items() if name.startswith(INHERITED)]
    buildah("config", "--env=PATH=/usr/sbin:/usr/bin:/sbin:/bin", *inherited, base)
    buildah("commit", "--rm", base, "base")
    wheels = [
        f"--volume={links}:{links}:ro" for links in os.environ.get("PIP_FIND_LINKS", "").split() if Path(links).is_dir()
    ]
    buildah("build", "--format=docker", "--pull-never", "--build-arg=BASE=localhost/base", *wheels, "--tag=wire", ROOT)
    image = json.loads(buildah("inspect", "--type=image", "wire"))["Docker"]["config"]
    container = buildah("from", "--pull-never", "wire")
    packages = {path.name for path in Path(buildah("mount", container)).glob("opt/*/lib/*/site-packages/*")}
    assert ("lancedb" in packages, packages & {"torch", "nvidia"}, image["User"], list(image["Volumes"])) == (
        True,
        set(),
        "10001",
        ["/data"],
    )

    docs, data, [port] = shutil.copytree(HANDBOOK / "docs/people", tmp_path / "docs"), tmp_path / "data", free_ports(1)
    data.mkdir()
    shutil.chown(data, 10001)
    volumes = [f"--volume={docs}:/docs:ro", f"--volume={data}:/data", "--env=WIRE_TOKEN=sesame"]
    command = [
        *storage,
        "run",
        *volumes,
        container,
        "--",
        *image["Entrypoint"],
        *image["Cmd"],
        "--host=127.0.0.1",
        f"--port={port}",
    ]
    server = background(command, tmp_path / "log", BUILDAH_ISOLATION="chroot")

    def answer(query):
        assert server.poll() is None, (tmp_path / "log").read_text()
        with suppress(httpx2.TransportError):
            reply = httpx2.post(
                f"http://127.0.0.1:{port}/tools/search",
                json={"query": query},
                headers={"x-api-key": "sesame"},
                timeout=60,
            )
            return "" if "note" in reply.json()["data"] else reply.text
        return ""

    try:
        assert "supersededBy" in eventually(lambda: answer("home office stipend"))
        (docs / "new.md").write_text("The walrus naps at noon.")
        eventually(lambda: "walrus" in answer("walrus"))
        buildah("run", container, "--", *(part.replace("8000", str(port)) for part in image["Healthcheck"]["Test"][1:]))
    finally:
        server.terminate()
        end(server)
