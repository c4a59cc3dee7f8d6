import json

import pytest

from ingest.api.store import container_names
from tests.support import RawClient, eventually, wire
from wire_server import Container, WireError, install, uninstall

FAST = ("--model", "fast", "--no-graph")


def servers(home):
    return json.loads((home / ".claude.json").read_text(encoding="utf-8"))["mcpServers"]


def test_two_folders_get_two_servers_that_each_answer_from_their_own(home, projects):
    for project in projects:
        wire("install", "claude-code", project)
    answers = {}
    for name, entry in servers(home).items():
        with RawClient(*entry["args"], *FAST, command=[entry["command"]]) as client:
            answers[name] = eventually(lambda: client.text("gate code"))
    assert answers == {"wire": "The gate code is alpha.", "wire-docs": "The gate code is beta."}
    assert Container.open().search("gate code").matches[0].content == "The gate code is alpha."


def test_the_same_folder_keeps_its_name_and_container_in_both_clients(projects):
    install("claude-code", projects[0])
    first, again = (install("claude-code", projects[1]) for _ in range(2))
    assert (again.name, again.container, again.changed, again.backup) == (first.name, first.container, False, None)
    assert install("claude-desktop", projects[1]).container == first.container


def test_a_default_container_that_holds_other_files_is_not_taken(projects):
    Container.open().ingest(projects[0], model="fast", graph=False)
    assert install("claude-code", projects[1]).container != Container.open().store.files.uri
    assert install("claude-code", projects[0]).container == Container.open().store.files.uri
    assert install("claude-code", projects[1], container="default").also_holds == [str(projects[0])]


def test_a_replaced_entry_is_shown_and_its_container_is_not_passed_on(home, projects):
    first = install("claude-code", projects[0])
    said = wire("install", "claude-code", projects[1], "--name", "wire").stdout
    assert "It replaces the entry of that name" in said
    assert str(projects[0]) in said
    assert first.container not in servers(home)["wire"]["args"]


def test_another_programs_entry_called_wire_is_neither_replaced_nor_uninstalled(home, projects):
    foreign = {"wire": {"type": "http", "url": "https://example.org/mcp"}}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": foreign}))
    assert install("claude-code", projects[0]).name == "wire-docs"
    uninstall("claude-code", every=True)
    with pytest.raises(WireError, match="no such entry"):
        uninstall("claude-code", name="wire")
    assert servers(home) == foreign


def test_uninstall_asks_which_and_says_where_the_data_is(home, projects):
    first, second = (install("claude-code", project) for project in projects)
    Container.open(second.container).ingest(projects[1], model="fast", graph=False)
    assert "wire-docs" in wire("uninstall", "claude-code", code=2).stderr
    assert second.container in wire("uninstall", "claude-code", projects[1]).stdout
    assert list(servers(home)) == ["wire"]
    assert Container.open(second.container).status().sources == 1
    assert uninstall("claude-code").containers == {"wire": first.container}


def test_for_desktop_it_says_to_quit_first(projects):
    assert "quit Desktop first" in wire("install", "claude-desktop", projects[0]).stdout


def test_projects_with_their_own_settings_files_do_not_share_a_container(projects):
    containers = [install("claude-code", one, config=one.parent / ".mcp.json").container for one in projects]
    assert containers[0] == Container.open().store.files.uri
    assert containers[1] != containers[0]


def test_a_container_that_two_entries_are_told_to_share_is_pointed_out(projects):
    install("claude-code", projects[0], container="both")
    assert install("claude-code", projects[1], container="both").also_holds == [str(projects[0])]


def test_a_folder_of_documents_is_refused_as_a_container(projects):
    for command in (("install", "claude-code"), ("serve",)):
        assert "is no container" in wire(*command, projects[0], "-c", projects[1], code=1).stderr
    assert "is no container" in wire("doctor", "-c", projects[1], code=1).stdout


def test_own_container_gives_each_folder_its_own(projects):
    Container.open().ingest(projects[0], model="fast", graph=False)
    for project, code in zip(projects, ("alpha", "beta"), strict=True):
        with RawClient("serve", "docs", "--own-container", *FAST, cwd=project.parent) as client:
            assert eventually(lambda: client.text("gate code")) == f"The gate code is {code}."
    assert len(container_names()) == 3


def test_only_takes_out_a_folder_that_is_no_longer_picked(projects):
    Container.open().ingest(projects, model="fast", graph=False)
    with RawClient("serve", projects[1], "--only", *FAST) as client:
        eventually(lambda: client.text("gate code") == "The gate code is beta.")
    assert list(Container.open().status().paths.values()) == [str(projects[1])]
